import type { Job } from '../../core/api';
import type { Model } from '../../core/model';
import { haveFaces, isComplete, nextOpen, type Pairs, type Side, withFound, withoutSide } from './pairs';
import { landmarkFields } from './pairs-file';

/** A mesh of the source's topology, or one of that mesh's morph targets. */
export interface Expression {
  readonly name: string;
  readonly mesh: Model;
  readonly shape?: string;
}

export interface State {
  /** To clone the source's expressions onto the target, or to lay the source itself onto the target. */
  readonly task: 'clone' | 'wrap';
  readonly heads: Readonly<Record<Side, Model>>;
  readonly expressions: readonly Expression[];
  readonly pairs: Pairs;
  /** The pair that a click places. With none, a click begins a new pair. */
  readonly current: number | null;
  readonly adapt: number;
}

function morphTargets(mesh: Model): Expression[] {
  return mesh.shapes.map(({ name }) => ({ name, mesh, shape: name }));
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
  const heads = { ...state.heads, [side]: head };
  const kept = withoutSide(state.pairs, side);
  const next = haveFaces(heads)
    ? { ...state, heads, pairs: withFound(kept, heads), current: null }
    : { ...state, heads, pairs: kept, current: nextOpen(kept) };
  if (side === 'target') return next;
  const expressions = state.expressions.filter(
    ({ mesh }) => mesh !== state.heads.source && mesh.vertexCount === head.vertexCount,
  );
  return withExpressions({ ...next, expressions }, morphTargets(head));
}

export function jobOf({ task, heads, expressions, pairs, adapt }: State): Job | null {
  // The API counts the pairs that it is sent; the heads show each one's place among all.
  const numbers = pairs.flatMap((pair, index) => (isComplete(pair) ? [index + 1] : []));
  function nameOf(list: string, index: number): string | undefined {
    if (list !== 'shapes') return index < numbers.length ? `pair ${numbers[index]}` : 'a found point';
    return expressions[index]?.shape ?? expressions[index]?.mesh.fileName;
  }
  if (task === 'wrap') {
    const lists = landmarkFields(pairs, ['landmarks', 'targets']);
    return { operation: 'wrap', fields: { mesh: heads.source, reference: heads.target, ...lists }, nameOf };
  }
  if (expressions.length === 0) return null;
  const fields = {
    source: heads.source,
    mesh: heads.target,
    ...landmarkFields(pairs),
    shapes: expressions,
    adapt,
  };
  return { operation: 'transfer', fields, nameOf };
}
