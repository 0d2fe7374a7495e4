// The GPU gives a vertex one UV and a draw call one material. This lays a model out so.
import type { Model } from '../core/model';

export interface Layout {
  /** For each vertex beyond the model's own, the one of which it is a copy. */
  readonly copies: Uint32Array;
  /** With v downward, as in glTF. */
  readonly uvs: Float32Array;
  readonly corners: Uint32Array;
  readonly batches: readonly { material: number; start: number; count: number }[];
}

function splitSeams({ triangles, vertexCount, uvs, looks }: Model): Omit<Layout, 'batches'> {
  if (!uvs || !looks?.materials.some(({ image }) => image))
    return { copies: new Uint32Array(), uvs: new Float32Array(2 * vertexCount), corners: triangles };

  // A vertex keeps the first UV that it meets, and gets a copy for each other one.
  const uvOfVertex = new Array<number>(vertexCount).fill(-1);
  const copies: number[] = [];
  const copyWith = new Map<number, number>();
  const corners = triangles.map((vertex, corner) => {
    const uv = uvs.corners[corner];
    if (uvOfVertex[vertex] < 0) uvOfVertex[vertex] = uv;
    if (uvOfVertex[vertex] === uv) return vertex;
    const key = uv * vertexCount + vertex;
    if (!copyWith.has(key)) {
      copyWith.set(key, uvOfVertex.push(uv) - 1);
      copies.push(vertex);
    }
    return copyWith.get(key) as number;
  });
  const values = new Float32Array(2 * uvOfVertex.length);
  uvOfVertex.forEach((uv, vertex) => {
    if (uv >= 0) values.set([uvs.values[2 * uv], 1 - uvs.values[2 * uv + 1]], 2 * vertex);
  });
  return { copies: Uint32Array.from(copies), uvs: values, corners };
}

export function layoutOf(model: Model): Layout {
  const split = splitSeams(model);
  if (!model.looks) return { ...split, batches: [] };
  const { ofTriangles } = model.looks;
  const order = ofTriangles
    .map((_, triangle) => triangle)
    .sort((a, b) => ofTriangles[a] - ofTriangles[b] || a - b);
  const batches: { material: number; start: number; count: number }[] = [];
  order.forEach((triangle, place) => {
    const material = ofTriangles[triangle];
    if (batches.at(-1)?.material !== material) batches.push({ material, start: 3 * place, count: 0 });
    batches[batches.length - 1].count += 3;
  });
  const corners = split.corners.map((_, at) => split.corners[3 * order[Math.floor(at / 3)] + (at % 3)]);
  return { ...split, corners, batches };
}
