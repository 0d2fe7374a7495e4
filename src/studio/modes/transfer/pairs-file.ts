import type { Fields } from '../../core/json';
import {
  namedAsFound,
  partnersOf,
  placeOf,
  type Point,
  readPoints,
  type Surface,
} from '../../core/locations';
import type { Spot } from '../../core/model';
import {
  isComplete,
  NO_PAIRS,
  type Pairs,
  type Side,
  withoutLoneGuesses,
  withoutSide,
  withPoint,
} from './pairs';

/** The complete pairs as fields of the API. Without any, the fields are absent and the server finds its own. */
export function landmarkFields(
  pairs: Pairs,
  names = ['source_landmarks', 'landmarks'],
): Record<string, object[]> {
  const complete = pairs.filter(isComplete);
  const list = (side: Side): object[] =>
    complete.map((pair) => ({ name: pair.name, ...placeOf(pair[side] as Spot) }));
  return complete.length > 0 ? { [names[0]]: list('source'), [names[1]]: list('target') } : {};
}

function withPoints(pairs: Pairs, side: Side, points: readonly Point[]): Pairs {
  return points.reduce(
    (all, { name, spot }, index) => withPoint(all, name ?? `point_${index + 1}`, side, spot),
    withoutSide(pairs, side),
  );
}

/** Replaces one head's points with a list of locations. They join the other head's by name, or by order if unnamed. */
export function readSide(pairs: Pairs, side: Side, list: unknown, surface: Surface): Pairs {
  return withoutLoneGuesses(
    withPoints(pairs, side, namedAsFound(readPoints(list, surface, 'landmarks'), surface.model)),
  );
}

/** Reads the fields that `landmarkFields` writes, pairing them as the API does. */
export function readPairs(fields: Fields, surfaces: Record<Side, Surface>): Pairs {
  const source = readPoints(fields.source_landmarks, surfaces.source, 'source_landmarks');
  const target = readPoints(fields.landmarks, surfaces.target, 'landmarks');
  if (source.length !== target.length)
    throw new Error(`It has ${source.length} points for the source, but ${target.length} for the target.`);
  const partners = partnersOf(source, target).map(({ spot }, index) => ({ name: source[index].name, spot }));
  return withPoints(withPoints(NO_PAIRS, 'source', source), 'target', partners);
}
