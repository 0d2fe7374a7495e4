import { Vector3 } from 'three';

/** From cold to hot, evenly spaced; the shader and the legend share them. */
export const HEAT_COLOURS = ['#3b5bdb', '#19b5c9', '#63d160', '#ffd93b', '#ff7a29', '#e0234e', '#ffd9f2'];

export interface Heat {
  readonly title: string;
  readonly values: Float32Array;
  /** The value of the hottest colour. */
  readonly top: number;
  /** Evenly spaced along the legend. */
  readonly ticks: readonly string[];
}

/** The scale is fixed, so that a colour keeps its meaning while the user sprays. */
export function weightHeat(weights: Float32Array): Heat {
  return { title: 'Weight', values: weights, top: 1.5, ticks: ['0', '50%', '100%', '150%+'] };
}

export function displacementHeat(rest: Float32Array, moved: Float32Array): Heat {
  const values = new Float32Array(rest.length / 3);
  const from = new Vector3();
  const to = new Vector3();
  let top = 0;
  for (let vertex = 0; vertex < values.length; vertex++) {
    values[vertex] = from.fromArray(rest, 3 * vertex).distanceTo(to.fromArray(moved, 3 * vertex));
    top = Math.max(top, values[vertex]);
  }
  const ticks = [0, top / 2, top].map((value) => String(Number(value.toPrecision(3))));
  return { title: 'Displacement, in the mesh’s units', values, top: top || 1, ticks };
}
