// Lashes and tear lines lie over the eyelids. A landmark on one would pull it off the face and leave the lid behind.
import { Triangle } from 'three';
import { vertexPosition, type Model } from '../../core/model';
import { firstAtSamePlace } from '../../viewport/normals';
import { distance } from './state';

/** As a share of the mesh's area. */
const SMALLEST_SKIN = 0.1;
/** As a share of the mesh's size. */
const REACH = 0.025;

const skins = new WeakMap<Model, Uint8Array>();

function edgeKey(a: number, b: number, vertexCount: number): number {
  return Math.min(a, b) * vertexCount + Math.max(a, b);
}

/** The edges that only one triangle has. */
function openEdges({ triangles, vertexCount }: Model): Iterable<readonly [number, number]> {
  const open = new Map<number, readonly [number, number]>();
  triangles.forEach((from, corner) => {
    const to = triangles[corner % 3 === 2 ? corner - 2 : corner + 1];
    const key = edgeKey(from, to, vertexCount);
    if (!open.delete(key)) open.set(key, [from, to]);
  });
  return open.values();
}

/** One number for each vertex, the same throughout a connected piece. */
function findPieces(model: Model): Uint32Array {
  const { positions, triangles, vertexCount } = model;
  const parents = new Uint32Array(vertexCount).map((_, vertex) => vertex);
  const root = (vertex: number): number => {
    for (; parents[vertex] !== vertex; vertex = parents[vertex]) parents[vertex] = parents[parents[vertex]];
    return vertex;
  };
  triangles.forEach((vertex, corner) => (parents[root(vertex)] = root(triangles[corner - (corner % 3)])));
  // Seams are open edges that coincide. Shared positions are not enough: lashes are rooted on the lid's vertices.
  const places = firstAtSamePlace(positions);
  const seams = new Map<number, number>();
  for (const [from, to] of openEdges(model)) {
    const key = edgeKey(places[from], places[to], vertexCount);
    parents[root(from)] = root(seams.get(key) ?? from);
    seams.set(key, from);
  }
  return parents.map(root);
}

function findSkin(model: Model): Uint8Array {
  const { positions, triangles } = model;
  const pieces = findPieces(model);
  const areas = new Float64Array(model.vertexCount);
  const triangle = new Triangle();
  for (let first = 0; first < triangles.length; first += 3) {
    [triangle.a, triangle.b, triangle.c].forEach((point, corner) =>
      point.fromArray(positions, 3 * triangles[first + corner]),
    );
    areas[pieces[triangles[first]]] += triangle.getArea();
  }
  const total = areas.reduce((sum, area) => sum + area, 0);
  return Uint8Array.from(pieces, (piece) => Number(areas[piece] >= SMALLEST_SKIN * total));
}

/** The vertex itself, unless it is on a small loose piece with skin close by. */
export function skinVertex(model: Model, vertex: number): number {
  const skin = skins.get(model) ?? findSkin(model);
  skins.set(model, skin);
  if (skin[vertex]) return vertex;
  const point = vertexPosition(model.positions, vertex);
  let nearest = { vertex, gap: REACH * model.size };
  skin.forEach((isSkin, other) => {
    const gap = isSkin ? distance(point, vertexPosition(model.positions, other)) : Infinity;
    if (gap < nearest.gap) nearest = { vertex: other, gap };
  });
  return nearest.vertex;
}
