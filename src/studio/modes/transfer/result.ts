import { type Job, previewMesh, type Reply, requestText } from '../../core/api';
import { addShape, type Shape, shapeOf } from '../../core/shapes';
import { flatten } from '../../core/vector';
import { citedIn, type Wording } from '../../core/wording';
import { Space } from '../../viewport/space';
import { isComplete, type Side } from './pairs';
import { jobOf, type State } from './state';

/** A wrapped head is given by its positions, which need more digits than a shape's offsets. */
const WRAP_PRECISION = 7;

/** What a run gave, and the state that it was made from. */
export interface Result {
  readonly from: State;
  readonly reply: Reply;
  readonly shapes: ReadonlyMap<string, Shape>;
  /** The source in the target's form, brought back to the source's own place. */
  readonly wrapped: Float32Array | null;
  readonly doubtfulPairs: ReadonlySet<string>;
  readonly doubtfulShapes: ReadonlySet<string>;
}

/** How much of each expression is shown, by name. */
export type Amounts = ReadonlyMap<string, number>;

function namesAt(indices: unknown, list: readonly { name: string }[]): Set<string> {
  return new Set(((indices ?? []) as number[]).flatMap((index) => list[index]?.name ?? []));
}

/** The names of the pairs that some messages about a state's job cite. */
export function citedPairs(messages: readonly Partial<Wording>[], { pairs }: State): Set<string> {
  return namesAt(citedIn(messages, 'landmarks', 'source_landmarks', 'targets'), pairs.filter(isComplete));
}

export async function runTransfer(from: State, job: Job): Promise<Result> {
  const isWrap = from.task === 'wrap';
  const { reply, mesh } = await previewMesh(job, isWrap ? WRAP_PRECISION : undefined);
  const { source, target } = from.heads;
  const { warnings, doubtful_landmarks: pairs, doubtful_shapes: shapes } = reply.report;
  return {
    from,
    reply,
    shapes: new Map((isWrap ? [] : (mesh.shapes ?? [])).map((shape) => [shape.name, shapeOf(shape)])),
    wrapped: isWrap ? new Space(source.frame).allFrom(new Space(target.frame), flatten(mesh.vertices)) : null,
    doubtfulPairs: new Set([...namesAt(pairs, from.pairs.filter(isComplete)), ...citedPairs(warnings, from)]),
    doubtfulShapes: new Set(shapes as string[] | undefined),
  };
}

function requestOf(state: State): string | null {
  const job = jobOf(state);
  return job && requestText(job, undefined, (input) => ('id' in input ? input.id : input.name));
}

export function isUpToDate({ from }: { from: State }, state: State): boolean {
  return requestOf(from) === requestOf(state);
}

export function suits({ from }: Result, { heads, task }: State): boolean {
  return from.heads.source === heads.source && from.heads.target === heads.target && from.task === task;
}

/** A head with the expressions mixed in, or wrapped; null if it is at rest. */
export function pose(state: State, side: Side, amounts: Amounts, result: Result | null): Float32Array | null {
  if (state.task === 'wrap') return side === 'source' ? (result?.wrapped ?? null) : null;
  const head = state.heads[side];
  const shown = state.expressions.filter(({ name }) => amounts.get(name));
  if (shown.length === 0) return null;
  const positions = head.positions.slice();
  for (const { name, mesh, shape } of shown) {
    const amount = amounts.get(name) ?? 0;
    const motion =
      side === 'source' ? mesh.shapes.find((each) => each.name === shape) : result?.shapes.get(name);
    if (motion) addShape(positions, motion, amount);
    if (side === 'target' || mesh === head) continue;
    mesh.positions.forEach((value, at) => (positions[at] += amount * (value - head.positions[at])));
  }
  return positions;
}
