import { Vector3 } from 'three';

/** For each vertex, the first one at the same place: UV seams and STL files repeat vertices. */
export function firstAtSamePlace(points: Float32Array): Uint32Array {
  const count = points.length / 3;
  const bits = new Uint32Array(points.buffer, points.byteOffset, points.length);
  const first = new Uint32Array(count);
  // A typed table, since a Map with text keys takes seconds for a million vertices.
  const slotBits = Math.ceil(Math.log2(count + 1)) + 1;
  const slots = new Int32Array(2 ** slotBits).fill(-1);
  const point = new Vector3();
  const other = new Vector3();
  for (let vertex = 0; vertex < count; vertex++) {
    let hash = 0;
    for (let axis = 0; axis < 3; axis++) {
      hash = Math.imul(hash ^ (hash >>> 15) ^ bits[3 * vertex + axis], 0x9e3779b1);
    }
    point.fromArray(points, 3 * vertex);
    let slot = hash >>> (32 - slotBits);
    while (slots[slot] >= 0 && !other.fromArray(points, 3 * slots[slot]).equals(point)) {
      slot = (slot + 1) % slots.length;
    }
    if (slots[slot] < 0) slots[slot] = vertex;
    first[vertex] = slots[slot];
  }
  return first;
}

/** Unit normals, weighted by area and shared between vertices with the same `first`. */
export function smoothNormals(
  points: Float32Array,
  triangles: Uint32Array,
  first: Uint32Array,
  normals: Float32Array,
): void {
  const origin = new Vector3();
  const edge = new Vector3();
  const normal = new Vector3();
  normals.fill(0);
  for (let at = 0; at < triangles.length; at += 3) {
    origin.fromArray(points, 3 * triangles[at]);
    edge.fromArray(points, 3 * triangles[at + 2]).sub(origin);
    normal
      .fromArray(points, 3 * triangles[at + 1])
      .sub(origin)
      .cross(edge);
    for (let corner = at; corner < at + 3; corner++) {
      const sum = 3 * first[triangles[corner]];
      normals[sum] += normal.x;
      normals[sum + 1] += normal.y;
      normals[sum + 2] += normal.z;
    }
  }
  for (let vertex = 0; vertex < first.length; vertex++) {
    normal
      .fromArray(normals, 3 * first[vertex])
      .normalize()
      .toArray(normals, 3 * vertex);
  }
}
