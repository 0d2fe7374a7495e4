import type { Job } from '../../core/api';
import type { Model } from '../../core/model';
import { nextOpen, type Pairs, type Side, withoutSide } from './pairs';
import { landmarkFields } from './pairs-file';

/** A mesh of the source's topology, or one of that mesh's morph targets. */
export interface Expression {
  readonly name: string;
  readonly mesh: Model;
  readonly shape?: Model['shapes'][number];
}

export interface State {
  readonly heads: Readonly<Record<Side, Model>>;
  readonly expressions: readonly Expression[];
  readonly pairs: Pairs;
  /** The pair that a click places. With none, a click begins a new pair. */
  readonly current: number | null;
  readonly adapt: number;
}

function morphTargets(mesh: Model): Expression[] {
  return mesh.shapes.map((shape) => ({ name: shape.name, mesh, shape }));
}

export function expressionsIn(mesh: Model): Expression[] {
  return mesh.shapes.length > 0 ? morphTargets(mesh) : [{ name: mesh.name, mesh }];
}

/** An expression takes the place of an older one of its name. */
export function withExpressions(state: State, added: readonly Expression[]): State {
  const byName = new Map([...state.expressions, ...added].map((expression) => [expression.name, expression]));
  return { ...state, expressions: [...byName.values()] };
}

/** Replaces a head, and drops what belonged to the old one. */
export function withHead(state: State, side: Side, head: Model): State {
  const pairs = withoutSide(state.pairs, side);
  const next = { ...state, heads: { ...state.heads, [side]: head }, pairs, current: nextOpen(pairs) };
  if (side === 'target') return next;
  const expressions = state.expressions.filter(
    ({ mesh }) => mesh !== state.heads.source && mesh.vertexCount === head.vertexCount,
  );
  return withExpressions({ ...next, expressions }, morphTargets(head));
}

export function jobOf({ heads, expressions, pairs, adapt }: State): Job | null {
  if (expressions.length === 0) return null;
  const shapes = expressions.map(({ name, mesh, shape }) => ({ name, mesh, shape: shape?.name }));
  return {
    operation: 'transfer',
    fields: { source: heads.source, mesh: heads.target, ...landmarkFields(pairs), shapes, adapt },
  };
}
