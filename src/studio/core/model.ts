export type Vec3 = readonly [number, number, number];

/** A place on the surface. `vertex` is the nearest corner. On a point cloud, `triangle` is -1. */
export interface Spot {
  triangle: number;
  barycentric: Vec3;
  vertex: number;
}

/** The members of the API's JSON mesh that the studio shows. */
export interface JsonMesh {
  vertices: Vec3[];
  faces?: number[][];
  groups?: { name: string; first_face: number; face_count: number }[];
  shapes?: { name: string; deltas: Vec3[] }[];
}

export interface StoredMesh {
  id: string;
  format: string;
  bounds: { min: Vec3; max: Vec3 };
}

/** A mesh that the server has stored. It keeps its file, so that it can be stored again. */
export class Model {
  readonly id: string;
  readonly fileName: string;
  readonly name: string;
  readonly format: string;
  readonly positions: Float32Array;
  readonly triangles: Uint32Array;
  readonly vertexCount: number;
  readonly centre: Vec3;
  /** The bounding box's diagonal. */
  readonly size: number;
  readonly groups: readonly { name: string; vertices: Uint32Array }[];
  readonly shapes: readonly { name: string; deltas: Float32Array }[];

  constructor(
    readonly file: File,
    stored: StoredMesh,
    mesh: JsonMesh,
    readonly isSample: boolean,
  ) {
    const { min, max } = stored.bounds;
    this.id = stored.id;
    this.fileName = file.name;
    this.name = file.name.replace(/(?<=.)\.[^.]*$/s, '');
    this.format = stored.format;
    this.positions = flatten(mesh.vertices);
    this.triangles = fans(mesh.faces ?? []);
    this.vertexCount = mesh.vertices.length;
    this.centre = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2, (min[2] + max[2]) / 2];
    this.size = Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
    this.groups = groupVertices(mesh);
    this.shapes = (mesh.shapes ?? []).map(({ name, deltas }) => ({ name, deltas: flatten(deltas) }));
  }
}

export function flatten(points: readonly Vec3[]): Float32Array {
  const values = new Float32Array(points.length * 3);
  points.forEach((point, index) => values.set(point, index * 3));
  return values;
}

function fans(faces: readonly number[][]): Uint32Array {
  const corners: number[] = [];
  for (const face of faces) {
    for (let corner = 2; corner < face.length; corner++)
      corners.push(face[0], face[corner - 1], face[corner]);
  }
  return Uint32Array.from(corners);
}

/** Several runs of faces may share a name. */
function groupVertices({ groups = [], faces = [] }: JsonMesh): Model['groups'] {
  const members = new Map<string, Set<number>>();
  for (const { name, first_face: first, face_count: count } of groups) {
    const vertices = members.get(name) ?? new Set();
    members.set(name, vertices);
    for (const face of faces.slice(first, first + count)) face.forEach((vertex) => vertices.add(vertex));
  }
  return [...members].map(([name, vertices]) => ({ name, vertices: Uint32Array.from(vertices).sort() }));
}

export function vertexPosition(positions: Float32Array, vertex: number): Vec3 {
  return [positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]];
}

/** Found by number, because closed lips have different vertices in one place. Null if no face has the vertex. */
export function vertexSpot({ triangles }: Model, vertex: number): Spot | null {
  const corner = triangles.indexOf(vertex);
  if (corner < 0) return null;
  const share = (place: number): number => Number(corner % 3 === place);
  return { triangle: Math.floor(corner / 3), barycentric: [share(0), share(1), share(2)], vertex };
}

export function triangleSpot({ triangles }: Model, triangle: number, barycentric: Vec3): Spot {
  return {
    triangle,
    barycentric,
    vertex: triangles[triangle * 3 + barycentric.indexOf(Math.max(...barycentric))],
  };
}

export function spotPosition(model: Model, spot: Spot, positions = model.positions): Vec3 {
  if (spot.triangle < 0) return vertexPosition(positions, spot.vertex);
  const along = (axis: number): number =>
    spot.barycentric.reduce(
      (sum, weight, corner) =>
        sum + weight * positions[model.triangles[spot.triangle * 3 + corner] * 3 + axis],
      0,
    );
  return [along(0), along(1), along(2)];
}
