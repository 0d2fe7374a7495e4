import { type Frame, frameOfBounds } from './frame';
import type { Looks } from './looks';
import { type JsonShape, type Shape, shapeOf } from './shapes';
import { flatten, type Vec3 } from './vector';

export type { Vec3 };

/** A place on the surface. `vertex` is the nearest corner. On a point cloud, `triangle` is -1. */
export interface Spot {
  triangle: number;
  barycentric: Vec3;
  vertex: number;
}

export interface NamedSpot {
  readonly name: string;
  readonly spot: Spot;
}

/** The members of the API's JSON mesh that the studio shows. */
export interface JsonMesh {
  vertices: Vec3[];
  faces?: number[][];
  uvs?: [number, number][];
  uv_indices?: (number | null)[][];
  colors?: number[][];
  groups?: { name: string; kind?: string; first_face: number; face_count: number }[];
  shapes?: JsonShape[];
}

export interface StoredMesh {
  id: string;
  format: string;
  bounds: { min: Vec3; max: Vec3 };
}

/** A mesh as the user gave it. */
export interface Upload {
  readonly file: File;
  /** The materials and textures that it links to. */
  readonly companions: readonly File[];
  readonly isSample: boolean;
}

/** A mesh that the server has stored. It keeps its file, so that it can be stored again. */
export class Model implements Upload {
  readonly id: string;
  readonly file: File;
  readonly companions: readonly File[];
  readonly isSample: boolean;
  readonly fileName: string;
  readonly name: string;
  readonly format: string;
  readonly positions: Float32Array;
  readonly triangles: Uint32Array;
  readonly vertexCount: number;
  readonly groups: readonly { name: string; vertices: Uint32Array }[];
  readonly shapes: readonly Shape[];
  /** `corners` runs parallel to `triangles`, and indexes pairs in `values`. */
  readonly uvs: { values: Float32Array; corners: Uint32Array } | null;
  /** Red, green and blue for each vertex, unless all are alike. */
  readonly colours: Float32Array | null;
  /** Ranges of triangles. */
  readonly materialRuns: readonly { name: string; first: number; end: number }[];

  // `study` sets these three, before the model is first shown.
  frame: Frame;
  /** The 68 that the server found, or none. */
  landmarks: readonly NamedSpot[] = [];
  looks: Looks | null = null;

  constructor(
    readonly upload: Upload,
    readonly stored: StoredMesh,
    mesh: JsonMesh,
  ) {
    const { faces = [], uvs, uv_indices: uvIndices = faces, colors } = mesh;
    ({ file: this.file, companions: this.companions, isSample: this.isSample } = upload);
    this.id = stored.id;
    this.fileName = this.file.name;
    this.name = this.fileName.replace(/(?<=.)\.[^.]*$/s, '');
    this.format = stored.format;
    this.positions = flatten(mesh.vertices);
    this.triangles = fans(faces);
    this.vertexCount = mesh.vertices.length;
    this.groups = groupVertices(mesh);
    this.shapes = (mesh.shapes ?? []).map(shapeOf);
    this.uvs = uvs ? { values: Float32Array.from(uvs.flat()), corners: fans(uvIndices) } : null;
    const isPainted = colors?.some((colour) => colour.some((value, channel) => value !== colors[0][channel]));
    this.colours =
      colors && isPainted ? flatten(colors.map(([red, green, blue]) => [red, green, blue])) : null;
    this.materialRuns = materialRuns(mesh);
    this.frame = frameOfBounds(stored.bounds);
  }
}

function fans(faces: readonly (number | null)[][]): Uint32Array {
  const corners: number[] = [];
  for (const face of faces) {
    for (let corner = 2; corner < face.length; corner++)
      corners.push(face[0] ?? 0, face[corner - 1] ?? 0, face[corner] ?? 0);
  }
  return Uint32Array.from(corners);
}

function materialRuns({ groups = [], faces = [] }: JsonMesh): Model['materialRuns'] {
  const starts = new Uint32Array(faces.length + 1);
  faces.forEach((face, index) => (starts[index + 1] = starts[index] + face.length - 2));
  return groups
    .filter(({ kind }) => kind === 'material')
    .map(({ name, first_face: face, face_count: count }) => ({
      name,
      first: starts[face],
      end: starts[face + count],
    }));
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

export function nearestVertex({ positions }: Model, [x, y, z]: Vec3): number {
  let [nearest, least] = [0, Infinity];
  for (let at = 0; at < positions.length; at += 3) {
    const square = (positions[at] - x) ** 2 + (positions[at + 1] - y) ** 2 + (positions[at + 2] - z) ** 2;
    if (square < least) [nearest, least] = [at / 3, square];
  }
  return nearest;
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
