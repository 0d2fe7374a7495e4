// Which pieces of a character are its skin. A landmark on a lash, a brow card or hair would leave the face behind.
import { Triangle } from 'three';
import type { Model } from '../core/model';
import { firstAtSamePlace } from './normals';

/** The share of the found landmarks that a piece must carry or, on a mesh with no face, its share of the area. */
const SMALLEST_SKIN = 0.1;

export interface Pieces {
  /** One number for each vertex, the same throughout a connected piece. */
  readonly pieces: Uint32Array;
  /** 1 for each vertex of the skin. */
  readonly skin: Uint8Array;
}

const known = new WeakMap<Model, Pieces>();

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

function findSkin(model: Model): Pieces {
  const { positions, triangles, landmarks } = model;
  const pieces = findPieces(model);
  const shares = new Float64Array(model.vertexCount);
  for (const { spot } of landmarks) shares[pieces[spot.vertex]]++;
  const triangle = new Triangle();
  for (let first = 0; landmarks.length === 0 && first < triangles.length; first += 3) {
    [triangle.a, triangle.b, triangle.c].forEach((point, corner) =>
      point.fromArray(positions, 3 * triangles[first + corner]),
    );
    shares[pieces[triangles[first]]] += triangle.getArea();
  }
  const total = shares.reduce((sum, share) => sum + share, 0);
  return { pieces, skin: Uint8Array.from(pieces, (piece) => Number(shares[piece] >= SMALLEST_SKIN * total)) };
}

export function piecesOf(model: Model): Pieces {
  const pieces = known.get(model) ?? findSkin(model);
  known.set(model, pieces);
  return pieces;
}
