// What the Deform mode can undo, and the request that it stands for.
import type { Job } from '../../core/api';
import type { Place } from '../../core/locations';
import type { Model, Vec3 } from '../../core/model';
import { addScaled } from '../../core/vector';
import type { Kernel } from './kernels';

export interface Landmark {
  readonly id: number;
  readonly name: string | null;
  readonly place: Place;
  readonly rest: Vec3;
  /** At a strength of 100%. */
  readonly displacement: Vec3;
}

export interface Width {
  readonly c: number;
  readonly layers: number | null;
  /** Taken over from the automatic width when a landmark was added, rather than chosen. */
  readonly isHeld: boolean;
}

export interface DeformState {
  readonly model: Model;
  readonly landmarks: readonly Landmark[];
  readonly kernel: Kernel;
  /** Null leaves it to the server. */
  readonly width: Width | null;
  readonly strength: number;
}

/** Never 0, at which a dragged landmark could not follow the pointer. */
export const STRENGTH_RANGE = { min: 0.05, max: 2 };

export const STILL: Vec3 = [0, 0, 0];

export function emptyState(model: Model): DeformState {
  return { model, landmarks: [], kernel: 'auto', width: null, strength: 1 };
}

export function isMoved(landmark: Landmark): boolean {
  return landmark.displacement.some((value) => value !== 0);
}

export function shownPosition(state: DeformState, landmark: Landmark): Vec3 {
  return addScaled(landmark.rest, landmark.displacement, state.strength);
}

export function titleOf(landmark: Landmark): string {
  return landmark.name ?? `Landmark ${String(landmark.id)}`;
}

/** A width is held only to keep an expression from jumping, so it goes when the expression does. */
export function withLandmarks(state: DeformState, landmarks: readonly Landmark[]): DeformState {
  const isReleased = state.width?.isHeld === true && !landmarks.some(isMoved);
  return { ...state, landmarks, width: isReleased ? null : state.width };
}

export function jobOf({ model, landmarks, kernel, width, strength }: DeformState): Job {
  return {
    operation: 'deform',
    fields: {
      mesh: model,
      kernel,
      ...(width && { c: width.c }),
      ...(width?.layers != null && { layers: width.layers }),
      strength,
      landmarks: landmarks.map(({ name, place, displacement }) => ({
        ...(name !== null && { name }),
        ...place,
        displacement,
      })),
    },
    nameOf: (_list, index) => landmarks[index] && titleOf(landmarks[index]),
  };
}
