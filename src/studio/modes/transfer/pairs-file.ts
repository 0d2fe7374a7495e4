import { isFields } from '../../core/json';
import { partnersOf, type Place, readLocations } from '../../core/locations';
import { type Model, type Spot, triangleSpot, type Vec3, vertexSpot } from '../../core/model';
import { emptyPair, isComplete, NO_PAIRS, type Pairs, type Side, withoutSide } from './pairs';

const MOST_POINTS = 1000;

/** A head that points are read onto. */
export interface Surface {
  model: Model;
  nearestSpot(position: Vec3): Spot;
}

interface Point {
  name: string | null;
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

function spotAt(place: Place, surface: Surface): Spot | null {
  if ('vertex' in place) return vertexSpot(surface.model, place.vertex);
  if ('position' in place) return surface.nearestSpot(place.position);
  return triangleSpot(surface.model, place.triangle, place.barycentric);
}

function readPoints(list: unknown, surface: Surface, field: string): Point[] {
  const names = new Set<string | null>();
  return readLocations(list, surface.model, field, MOST_POINTS).map(({ name, place }, index) => {
    const spot = spotAt(place, surface);
    if (!spot)
      throw new Error(`${field}[${index}] is a vertex that no face of ${surface.model.fileName} has.`);
    if (name !== null && names.has(name)) throw new Error(`${field} has two points named "${name}".`);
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
  if (Array.isArray(fields)) throw new Error("These are one head's points. Drop them on that head.");
  const lists = isFields(fields) ? fields : {};
  const source = readPoints(lists.source_landmarks, surfaces.source, 'source_landmarks');
  const target = readPoints(lists.landmarks, surfaces.target, 'landmarks');
  if (source.length !== target.length) {
    throw new Error(`source_landmarks has ${source.length} points, but landmarks has ${target.length}`);
  }
  const partners = partnersOf(source, target).map(({ spot }, index) => ({ name: source[index].name, spot }));
  return withPoints(withPoints(NO_PAIRS, 'source', source), 'target', partners);
}
