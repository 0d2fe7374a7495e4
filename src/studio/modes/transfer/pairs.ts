import type { Model, Spot } from '../../core/model';
import { GUIDE_STEPS } from '../../ui/guide-steps';

export const SIDES = ['source', 'target'] as const;
export type Side = (typeof SIDES)[number];

/** A guess is a point that the user did not place. A better one may replace it. */
type Point = Spot & { readonly isGuess?: true };

/** One landmark on both heads. Its number is its place in the list, which begins with the guide's steps. */
export interface Pair {
  readonly name: string;
  readonly source: Point | null;
  readonly target: Point | null;
}

export type Pairs = readonly Pair[];

export function emptyPair(name: string): Pair {
  return { name, source: null, target: null };
}

export const NO_PAIRS: Pairs = GUIDE_STEPS.map(({ name }) => emptyPair(name));

export function isComplete(pair: Pair): boolean {
  return pair.source !== null && pair.target !== null;
}

export function isBegun(pair: Pair): boolean {
  return pair.source !== null || pair.target !== null;
}

export function isHalf(pair: Pair): boolean {
  return isBegun(pair) && !isComplete(pair);
}

/** The first pair after `index` that lacks a point. */
export function nextOpen(pairs: Pairs, index = -1): number | null {
  const next = pairs.findIndex((pair, other) => other > index && !isComplete(pair));
  return next < 0 ? null : next;
}

/** Sets a point, and adds its pair if the name is new. */
export function withPoint(pairs: Pairs, name: string, side: Side, spot: Point): Pairs {
  const all = pairs.some((pair) => pair.name === name) ? pairs : [...pairs, emptyPair(name)];
  return all.map((pair) => (pair.name === name ? { ...pair, [side]: spot } : pair));
}

/** The guide's steps stay when they are empty, so that their numbers never change. */
function withoutEmpty(pairs: Pairs): Pairs {
  return pairs.filter((pair, index) => index < GUIDE_STEPS.length || isBegun(pair));
}

export function withoutSide(pairs: Pairs, side: Side): Pairs {
  return withoutEmpty(pairs.map((pair) => ({ ...pair, [side]: null })));
}

function mapPoints(pairs: Pairs, change: (point: Point, pair: Pair) => Point | null): Pairs {
  return withoutEmpty(
    pairs.map((pair) => ({
      ...pair,
      source: pair.source && change(pair.source, pair),
      target: pair.target && change(pair.target, pair),
    })),
  );
}

export function asGuesses(pairs: Pairs): Pairs {
  return mapPoints(pairs, (point) => ({ ...point, isGuess: true }));
}

export function withoutLoneGuesses(pairs: Pairs): Pairs {
  return mapPoints(pairs, (point, pair) => (point.isGuess && isHalf(pair) ? null : point));
}

export function haveFaces(heads: Record<Side, Model>): boolean {
  return SIDES.every((side) => heads[side].landmarks.length > 0);
}

/** Puts the found landmarks wherever the user has placed none. Found on both heads, their bias cancels. */
export function withFound(pairs: Pairs, heads: Record<Side, Model>): Pairs {
  let all = mapPoints(pairs, (point) => (point.isGuess ? null : point));
  for (const side of SIDES) {
    for (const { name, spot } of heads[side].landmarks) {
      if (!all.find((pair) => pair.name === name)?.[side])
        all = withPoint(all, name, side, { ...spot, isGuess: true });
    }
  }
  return all;
}

export function withoutPair(pairs: Pairs, index: number): Pairs {
  return withoutEmpty(pairs.with(index, emptyPair(pairs[index].name)));
}

/** The name of the same landmark on the face's other half. */
export function twinName(name: string): string | null {
  const twin = name.replace(/_(left|right)$/, (_all, half) => (half === 'left' ? '_right' : '_left'));
  return twin === name ? null : twin;
}

export function unusedName(pairs: Pairs): string {
  const taken = new Set(pairs.map(({ name }) => name.replace(/_(left|right)$/, '')));
  let number = pairs.length + 1;
  while (taken.has(`point_${number}`)) number++;
  return `point_${number}`;
}
