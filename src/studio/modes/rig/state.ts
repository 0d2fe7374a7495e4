// What the Rig mode can undo, and the request that it stands for.
import type { Job } from '../../core/api';
import { EYE_SPANS_IN_A_HEAD } from '../../core/frame';
import { placeOf } from '../../core/locations';
import type { Model, NamedSpot } from '../../core/model';

export const METRES_IN = { m: 1, dm: 0.1, cm: 0.01, mm: 0.001, in: 0.0254 };
export type Unit = keyof typeof METRES_IN;
export const EXISTING = ['keep', 'backup', 'replace'] as const;

export interface RigState {
  readonly model: Model;
  /** The landmarks that the user placed. The server finds the others. */
  readonly points: readonly NamedSpot[];
  readonly mouth: 'auto' | 'keep';
  readonly existing: (typeof EXISTING)[number];
  /** Null for a format that states its own. */
  readonly units: Unit | null;
  /** Null plays the studio's own performance. */
  readonly take: File | null;
}

const HUMAN_EYE_SPAN_METRES = 0.09;
/** On a mesh in which no face was found, this many of the guide's points are asked for: the eyes' and mouth's corners. */
export const STARTING_POINTS = 6;

/** The metric unit in which the face is nearest to a person's size. */
function likelyUnit({ format, frame }: Model): Unit | null {
  if (['glb', 'gltf', 'vrm', 'fbx'].includes(format)) return null;
  const misfit = (unit: Unit): number =>
    Math.abs(Math.log(((frame.size / EYE_SPANS_IN_A_HEAD) * METRES_IN[unit]) / HUMAN_EYE_SPAN_METRES));
  return (['m', 'dm', 'cm', 'mm'] as const).reduce((a, b) => (misfit(b) < misfit(a) ? b : a));
}

export function stateFor(model: Model, take: File | null): RigState {
  return { model, points: [], mouth: 'auto', existing: 'keep', units: likelyUnit(model), take };
}

export function withPoints(points: readonly NamedSpot[], added: readonly NamedSpot[]): NamedSpot[] {
  return [...new Map([...points, ...added].map((point) => [point.name, point])).values()];
}

export function needsPoints({ model, points }: RigState): boolean {
  return model.landmarks.length === 0 && points.length < STARTING_POINTS;
}

export function settingsOf({ points, mouth, existing, units }: RigState): Record<string, unknown> {
  const landmarks = points.map(({ name, spot }) => ({ name, ...placeOf(spot) }));
  return {
    ...(points.length > 0 && { landmarks }),
    ...(mouth === 'keep' && { mouth }),
    existing,
    ...(units && { units }),
  };
}

export function jobOf(state: RigState): Job {
  const nameOf = (list: string, index: number): string | undefined =>
    list === 'landmarks' ? state.points[index]?.name : undefined;
  return { operation: 'rig', fields: { mesh: state.model, ...settingsOf(state) }, nameOf };
}

/** Whether two states give one rig on screen. */
export function rigsAlike(a: RigState, b: RigState): boolean {
  return a.model === b.model && a.points === b.points && a.mouth === b.mouth && a.existing === b.existing;
}
