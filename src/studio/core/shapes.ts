// Morph targets. On a whole character each moves few vertices, so only those are kept.
import type { Vec3 } from './vector';

export interface Shape {
  readonly name: string;
  readonly vertices: Uint32Array;
  /** Three for each of `vertices`. */
  readonly deltas: Float32Array;
}

export function shapeOf({ name, deltas }: { name: string; deltas: readonly Vec3[] }): Shape {
  const moved: number[] = [];
  deltas.forEach((delta, vertex) => {
    if (delta[0] !== 0 || delta[1] !== 0 || delta[2] !== 0) moved.push(vertex);
  });
  const values = new Float32Array(3 * moved.length);
  moved.forEach((vertex, index) => values.set(deltas[vertex], 3 * index));
  return { name, vertices: Uint32Array.from(moved), deltas: values };
}

export function addShape(positions: Float32Array, { vertices, deltas }: Shape, amount: number): void {
  for (let index = 0; index < vertices.length; index++) {
    for (let axis = 0; axis < 3; axis++)
      positions[3 * vertices[index] + axis] += amount * deltas[3 * index + axis];
  }
}
