// Morph targets. On a whole character each moves few vertices, so only those are kept.
import { flatten, type Vec3 } from './vector';

export interface Shape {
  readonly name: string;
  readonly vertices: Uint32Array;
  /** Three for each of `vertices`. */
  readonly deltas: Float32Array;
}

/** As the API writes it with `sparse`. */
export interface JsonShape {
  name: string;
  indices: number[];
  deltas: Vec3[];
}

export function shapeOf({ name, indices, deltas }: JsonShape): Shape {
  return { name, vertices: Uint32Array.from(indices), deltas: flatten(deltas) };
}

export function addShape(positions: Float32Array, { vertices, deltas }: Shape, amount: number): void {
  for (let index = 0; index < vertices.length; index++) {
    for (let axis = 0; axis < 3; axis++)
      positions[3 * vertices[index] + axis] += amount * deltas[3 * index + axis];
  }
}
