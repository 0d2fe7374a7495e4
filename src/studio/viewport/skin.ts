// Lashes and tear lines lie over the eyelids. A landmark on one would move it, and leave the lid behind.
import { Triangle, Vector3 } from 'three';
import { spotPosition, vertexPosition, vertexSpot, type Model, type Spot, type Vec3 } from '../core/model';
import { firstAtSamePlace } from './normals';

/** As a share of the mesh's area. */
const SMALLEST_SKIN = 0.1;
/** As a share of the mesh's size. */
export const SKIN_REACH = 0.025;
/** Depth counts for less, since a click on a lash means the lid behind it. */
const DEPTH_WEIGHT = 0.25;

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

/** Null if the vertex is skin itself, or no skin is close to the point. */
function skinBeside(model: Model, vertex: number, point: Vec3, sight: Vec3): number | null {
  const skin = skins.get(model) ?? findSkin(model);
  skins.set(model, skin);
  if (skin[vertex]) return null;
  const [from, axis, offset] = [new Vector3(...point), new Vector3(...sight), new Vector3()];
  let nearest: number | null = null;
  let least = Infinity;
  for (let other = 0; other < skin.length; other++) {
    if (
      !skin[other] ||
      offset
        .fromArray(model.positions, 3 * other)
        .sub(from)
        .length() >
        SKIN_REACH * model.size
    )
      continue;
    const gap = offset.addScaledVector(axis, (DEPTH_WEIGHT - 1) * offset.dot(axis)).length();
    if (gap < least) [nearest, least] = [other, gap];
  }
  return nearest;
}

/** The vertex itself, unless it is on a small loose piece with skin close by. */
export function skinVertex(model: Model, vertex: number): number {
  return skinBeside(model, vertex, vertexPosition(model.positions, vertex), [0, 0, 0]) ?? vertex;
}

/** The same for a spot that was clicked while looking along the unit vector `sight`. */
export function skinSpot(model: Model, spot: Spot, sight: Vec3): Spot {
  const vertex = skinBeside(model, spot.vertex, spotPosition(model, spot), sight);
  return (vertex === null ? null : vertexSpot(model, vertex)) ?? spot;
}
