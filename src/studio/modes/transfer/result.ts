import { type Job, jsonOf, type Reply, requestText, runJob } from '../../core/api';
import { flatten, type JsonMesh } from '../../core/model';
import { isComplete, type Side } from './pairs';
import { jobOf, type State } from './state';

/** Enough digits for the screen. Downloads have them all. */
const PREVIEW_PRECISION = 5;

/** The cloned shapes, and the state that they were made from. */
export interface Result {
  readonly from: State;
  readonly reply: Reply;
  readonly deltas: ReadonlyMap<string, Float32Array>;
  readonly doubtfulPairs: ReadonlySet<string>;
  readonly doubtfulShapes: ReadonlySet<string>;
}

/** How much of each expression is shown, by name. */
export type Amounts = ReadonlyMap<string, number>;

function namesAt(indices: unknown, list: readonly { name: string }[]): Set<string> {
  return new Set((indices as number[]).map((index) => list[index].name));
}

/** The API counts the pairs that it was sent, from 0; the heads show other numbers. */
function citingPairs(reply: Reply, { pairs }: State): Reply {
  const numbers = pairs.flatMap((pair, index) => (isComplete(pair) ? [index + 1] : []));
  const warnings = reply.report.warnings.map(({ code, detail }) => ({
    code,
    detail: detail.replace(/\blandmarks\[(\d+)\]/g, (_all, index) => `pair ${numbers[Number(index)]}`),
  }));
  return { ...reply, report: { ...reply.report, warnings } };
}

export async function cloneShapes(from: State, job: Job): Promise<Result> {
  const reply = await runJob({ ...job, fields: { ...job.fields, precision: PREVIEW_PRECISION } }, 'json');
  const { shapes = [] } = jsonOf(reply) as JsonMesh;
  return {
    from,
    reply: citingPairs(reply, from),
    deltas: new Map(shapes.map(({ name, deltas }) => [name, flatten(deltas)])),
    doubtfulPairs: namesAt(reply.report.doubtful_landmarks, from.pairs.filter(isComplete)),
    doubtfulShapes: namesAt(reply.report.doubtful_shapes, from.expressions),
  };
}

function requestOf(state: State): string | null {
  const job = jobOf(state);
  return job && requestText(job, undefined, (model) => model.id);
}

export function isUpToDate(result: Result, state: State): boolean {
  return requestOf(result.from) === requestOf(state);
}

export function isOfHeads({ from }: Result, { heads }: State): boolean {
  return from.heads.source === heads.source && from.heads.target === heads.target;
}

function addScaled(sum: Float32Array, values: Float32Array | undefined, scale: number): void {
  values?.forEach((value, index) => (sum[index] += scale * value));
}

/** A head with the expressions mixed in, or null if it is at rest. */
export function pose(state: State, side: Side, amounts: Amounts, result: Result | null): Float32Array | null {
  const head = state.heads[side];
  const shown = state.expressions.filter(({ name }) => amounts.get(name));
  if (shown.length === 0) return null;
  const positions = head.positions.slice();
  for (const { name, mesh, shape } of shown) {
    const amount = amounts.get(name) ?? 0;
    addScaled(positions, side === 'source' ? shape?.deltas : result?.deltas.get(name), amount);
    if (side === 'target' || mesh === head) continue;
    addScaled(positions, mesh.positions, amount);
    addScaled(positions, head.positions, -amount);
  }
  return positions;
}
