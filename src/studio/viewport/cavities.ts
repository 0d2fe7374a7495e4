import { MathUtils, Vector3 } from 'three';

const CELLS = 128;
const SAMPLE_BUDGET = 4e6;
// Depths below the outside, as shares of the head's size, between which the light fades.
const SHALLOW = 0.008;
const DEEP = 0.06;
/** The share of red, green and blue that is lost deep inside. */
const LOSS = [0.7, 0.92, 0.9];

/** How far the surface reaches both ways along each axis, on a grid across that axis. */
class Hull {
  private readonly lows = new Float32Array(3 * CELLS * CELLS).fill(Infinity);
  private readonly highs = new Float32Array(3 * CELLS * CELLS).fill(-Infinity);

  add(point: Vector3): void {
    if (!isAtHead(point)) return;
    for (let axis = 0; axis < 3; axis++) {
      const cell = cellOf(point, axis);
      this.lows[cell] = Math.min(this.lows[cell], point.getComponent(axis));
      this.highs[cell] = Math.max(this.highs[cell], point.getComponent(axis));
    }
  }

  depthOf(point: Vector3, facesDown: boolean): number {
    if (!isAtHead(point)) return 0;
    let depth = Infinity;
    for (let axis = 0; axis < 3; axis++) {
      const cell = cellOf(point, axis);
      const along = point.getComponent(axis);
      depth = Math.min(depth, this.highs[cell] - along);
      // From below, an open neck shows the back of the mouth's floor.
      if (axis !== 1 || facesDown) depth = Math.min(depth, along - this.lows[cell]);
    }
    return depth;
  }
}

function isAtHead({ x, y, z }: Vector3): boolean {
  return Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) <= 0.5;
}

function cellOf(point: Vector3, axis: number): number {
  const row = Math.floor((point.getComponent((axis + 1) % 3) + 0.5) * (CELLS - 1));
  const column = Math.floor((point.getComponent((axis + 2) % 3) + 0.5) * (CELLS - 1));
  return (axis * CELLS + row) * CELLS + column;
}

function hullOf(points: Float32Array, triangles: Uint32Array): Hull {
  const hull = new Hull();
  const mostSteps = Math.sqrt(SAMPLE_BUDGET / (triangles.length / 3));
  const [origin, u, v, sample] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
  for (const vertex of triangles) hull.add(sample.fromArray(points, 3 * vertex));
  for (let at = 0; at < triangles.length; at += 3) {
    origin.fromArray(points, 3 * triangles[at]);
    u.fromArray(points, 3 * triangles[at + 1]).sub(origin);
    v.fromArray(points, 3 * triangles[at + 2]).sub(origin);
    const steps = Math.ceil(Math.min(mostSteps, 1.5 * CELLS * Math.max(u.length(), v.length())));
    if (steps <= 1 || origin.length() > 1 + Math.max(u.length(), v.length())) continue;
    for (let i = 0; i <= steps; i++) {
      for (let j = 0; i + j <= steps; j++) {
        hull.add(
          sample
            .copy(origin)
            .addScaledVector(u, i / steps)
            .addScaledVector(v, j / steps),
        );
      }
    }
  }
  return hull;
}

/**
 * Darkens what lies inside the head at rest, so that a mouth reads as open when it opens. It stands
 * in for shadows at no cost a frame. `points` are in the scene's space, `triangles` are the skin's, and `colours` are RGBA.
 */
export function darkenCavities(
  points: Float32Array,
  normals: Float32Array,
  triangles: Uint32Array,
  colours: Uint8Array,
): void {
  const hull = hullOf(points, triangles);
  const point = new Vector3();
  for (let vertex = 0; vertex < points.length / 3; vertex++) {
    const depth = hull.depthOf(point.fromArray(points, 3 * vertex), normals[3 * vertex + 1] < -0.3);
    const shade = MathUtils.smoothstep(depth, SHALLOW, DEEP);
    // Teeth and eyes, which are glossy, stay bright.
    const dullness = Math.max(0, 1 - colours[4 * vertex + 3] / 200);
    for (let channel = 0; channel < 3; channel++) {
      colours[4 * vertex + channel] *= 1 - shade * dullness * LOSS[channel];
    }
  }
}
