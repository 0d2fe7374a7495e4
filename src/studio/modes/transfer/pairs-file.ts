import type { Model, Spot, Vec3 } from '../../core/model';
import { emptyPair, isComplete, NO_PAIRS, type Pairs, type Side, withoutSide } from './pairs';

const MOST_POINTS = 1000;
const BARYCENTRIC_TOLERANCE = 1e-3;

/** A head that points are read onto. */
export interface Surface {
  model: Model;
  nearestSpot(position: Vec3): Spot;
}

interface Point {
  name: string | undefined;
  spot: Spot;
}

function locationOf(name: string, { triangle, barycentric, vertex }: Spot): object {
  return barycentric.includes(1) ? { name, vertex } : { name, triangle, barycentric };
}

/** The complete pairs as fields of the API. Without any, the fields are absent: the heads are taken to overlap. */
export function landmarkFields(pairs: Pairs): Record<string, object[]> {
  const complete = pairs.filter(isComplete);
  const list = (side: Side): object[] => complete.map((pair) => locationOf(pair.name, pair[side] as Spot));
  return complete.length > 0 ? { source_landmarks: list('source'), landmarks: list('target') } : {};
}

function isTriple(value: unknown): value is Vec3 {
  return Array.isArray(value) && value.length === 3 && value.every(Number.isFinite);
}

function isIndex(value: unknown, count: number): value is number {
  return typeof value === 'number' && Number.isInteger(value) && value >= 0 && value < count;
}

/** Found by number, because closed lips have different vertices in one place. */
function vertexSpot(model: Model, vertex: unknown, path: string): Spot {
  const corner = isIndex(vertex, model.vertexCount) ? model.triangles.indexOf(vertex) : -1;
  if (corner < 0)
    throw new Error(`${path}: ${model.fileName} has no vertex ${JSON.stringify(vertex)} on its surface`);
  const weight = (place: number): number => Number(corner % 3 === place);
  const barycentric: Vec3 = [weight(0), weight(1), weight(2)];
  return { triangle: Math.floor(corner / 3), barycentric, vertex: model.triangles[corner] };
}

function triangleSpot(model: Model, triangle: unknown, barycentric: unknown, path: string): Spot {
  if (!isIndex(triangle, model.triangles.length / 3)) {
    throw new Error(`${path}: ${model.fileName} has no triangle ${JSON.stringify(triangle)}`);
  }
  if (
    !isTriple(barycentric) ||
    Math.min(...barycentric) < -BARYCENTRIC_TOLERANCE ||
    Math.abs(barycentric[0] + barycentric[1] + barycentric[2] - 1) > BARYCENTRIC_TOLERANCE
  ) {
    throw new Error(`${path}: barycentric must be three shares that add up to 1`);
  }
  const vertex = model.triangles[triangle * 3 + barycentric.indexOf(Math.max(...barycentric))];
  return { triangle, barycentric, vertex };
}

function readSpot(location: unknown, surface: Surface, path: string): Spot {
  if (typeof location === 'number') return vertexSpot(surface.model, location, path);
  if (isTriple(location)) return surface.nearestSpot(location);
  const { vertex, triangle, barycentric, position } = (location ?? {}) as Record<string, unknown>;
  if (vertex !== undefined) return vertexSpot(surface.model, vertex, path);
  if (triangle !== undefined) return triangleSpot(surface.model, triangle, barycentric, path);
  if (isTriple(position)) return surface.nearestSpot(position);
  throw new Error(`${path} needs a vertex, a position, or a triangle and barycentric`);
}

function readPoints(list: unknown, surface: Surface, path: string): Point[] {
  if (!Array.isArray(list)) throw new Error(`${path} must be a list of points`);
  if (list.length > MOST_POINTS)
    throw new Error(`${path} has ${list.length} points, and the limit is ${MOST_POINTS}`);
  const names = new Set<string>();
  return list.map((location: unknown, index) => {
    const spot = readSpot(location, surface, `${path}[${index}]`);
    const { name } = location as { name?: unknown };
    if (typeof name !== 'string' || name === '') return { name: undefined, spot };
    if (names.has(name)) throw new Error(`${path} has two points named "${name}"`);
    names.add(name);
    return { name, spot };
  });
}

function withPoints(pairs: Pairs, side: Side, points: readonly Point[]): Pairs {
  const byName = new Map(withoutSide(pairs, side).map((pair) => [pair.name, pair]));
  points.forEach(({ name: given, spot }, index) => {
    const name = given ?? `point_${index + 1}`;
    byName.set(name, { ...(byName.get(name) ?? emptyPair(name)), [side]: spot });
  });
  return [...byName.values()];
}

/** Replaces one head's points with a list of locations. They join the other head's by name, or by order if unnamed. */
export function readSide(pairs: Pairs, side: Side, list: unknown, surface: Surface): Pairs {
  return withPoints(pairs, side, readPoints(list, surface, 'landmarks'));
}

/** Reads the fields that `landmarkFields` writes, pairing them as the API does. */
export function readPairs(fields: unknown, surfaces: Record<Side, Surface>): Pairs {
  if (Array.isArray(fields))
    throw new Error("These are one head's points. Open them with “Load points” on that head.");
  const lists = (fields ?? {}) as Record<string, unknown>;
  const source = readPoints(lists.source_landmarks, surfaces.source, 'source_landmarks');
  const target = readPoints(lists.landmarks, surfaces.target, 'landmarks');
  if (source.length !== target.length) {
    throw new Error(`source_landmarks has ${source.length} points, but landmarks has ${target.length}`);
  }
  const names = new Set(source.map(({ name }) => name));
  const matchByName = target.every(({ name }) => name !== undefined && names.has(name));
  const partners = matchByName
    ? target
    : target.map(({ spot }, index) => ({ name: source[index].name, spot }));
  return withPoints(withPoints(NO_PAIRS, 'source', source), 'target', partners);
}
