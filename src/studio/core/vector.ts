export type Vec3 = readonly [number, number, number];

export function addScaled(a: Vec3, b: Vec3, factor: number): Vec3 {
  return [a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor];
}

export function dot(a: Vec3, b: Vec3): number {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

export function distance(a: Vec3, b: Vec3): number {
  return Math.hypot(...addScaled(a, b, -1));
}

export function flatten(points: readonly Vec3[]): Float32Array {
  const values = new Float32Array(points.length * 3);
  points.forEach((point, index) => values.set(point, index * 3));
  return values;
}
