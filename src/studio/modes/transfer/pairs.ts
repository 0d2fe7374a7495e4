import type { Spot } from '../../core/model';
import { GUIDE_STEPS } from './guide-steps';

export const SIDES = ['source', 'target'] as const;
export type Side = (typeof SIDES)[number];

/** One landmark on both heads. Its number is its place in the list, which begins with the guide's steps. */
export interface Pair {
  readonly name: string;
  readonly source: Spot | null;
  readonly target: Spot | null;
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
export function withPoint(pairs: Pairs, name: string, side: Side, spot: Spot): Pairs {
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
