import { Matrix4, Vector3 } from 'three';
import type { Frame } from '../core/frame';
import type { Vec3 } from '../core/model';

function transformAll(matrix: Matrix4, from: Float32Array, to: Float32Array): Float32Array {
  const point = new Vector3();
  for (let at = 0; at < from.length; at += 3) point.fromArray(from, at).applyMatrix4(matrix).toArray(to, at);
  return to;
}

/**
 * The scene's space, in which the head is centred and upright, looks along +z, and has a diagonal of 1. Tolerances and
 * the camera then suit any units and axes, and the GPU loses no precision far from the origin.
 */
export class Space {
  readonly size: number;
  private readonly outward: Matrix4;
  private readonly inward: Matrix4;

  constructor({ centre, left, up, forward, size }: Frame) {
    const [x, y, z] = [left, up, forward].map((axis) => new Vector3(...axis).multiplyScalar(size));
    this.size = size;
    this.outward = new Matrix4().makeBasis(x, y, z).setPosition(...centre);
    this.inward = this.outward.clone().invert();
  }

  toScene(position: Vec3): Vector3 {
    return new Vector3(...position).applyMatrix4(this.inward);
  }

  toModel(point: Vector3): Vec3 {
    return point.clone().applyMatrix4(this.outward).toArray();
  }

  directionToModel(direction: Vector3): Vec3 {
    return direction.clone().transformDirection(this.outward).toArray();
  }

  allToScene(positions: Float32Array, points: Float32Array): Float32Array {
    return transformAll(this.inward, positions, points);
  }

  /** Positions about another head, brought to the same places about this one. */
  allFrom(other: Space, positions: Float32Array): Float32Array {
    return transformAll(
      this.outward.clone().multiply(other.inward),
      positions,
      new Float32Array(positions.length),
    );
  }
}
