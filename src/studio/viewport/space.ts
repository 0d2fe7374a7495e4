import { Vector3 } from 'three';
import type { Model, Vec3 } from '../core/model';

/**
 * The scene's space, in which a model is centred and its box diagonal is 1. Tolerances and the
 * camera then suit any units, and the GPU loses no precision far from the origin.
 */
export class Space {
  readonly size: number;
  private readonly centre: Vector3;

  constructor(model: Pick<Model, 'centre' | 'size'>) {
    this.size = model.size > 0 ? model.size : 1;
    this.centre = new Vector3(...model.centre);
  }

  toScene(position: Vec3): Vector3 {
    return new Vector3(...position).sub(this.centre).divideScalar(this.size);
  }

  toModel(point: Vector3): Vec3 {
    return point.clone().multiplyScalar(this.size).add(this.centre).toArray();
  }

  allToScene(positions: Float32Array, points: Float32Array): Float32Array {
    const point = new Vector3();
    for (let at = 0; at < points.length; at += 3) {
      point.fromArray(positions, at).sub(this.centre).divideScalar(this.size).toArray(points, at);
    }
    return points;
  }

  /** Reflects a point of the scene in the model's plane x = 0. */
  mirror(point: Vector3): Vector3 {
    return point.clone().setX((-2 * this.centre.x) / this.size - point.x);
  }
}
