// Turns a drag into evenly spaced puffs, however often the pointer reports.
import { Vector3 } from 'three';
import { spotPosition, type Model, type Spot } from '../../core/model';
import type { Puff } from './mix';

/** Puffs this close, in radii, merge into an even band. */
const SPACING = 0.25;
const PROBES_PER_PUFF = 16;

/**
 * The pointer's path lies on a plane that faces the camera. The trail probes the surface behind it at fixed steps,
 * and puffs whenever it has gone far enough in space, so a slanting cheek gets as much paint as a flat brow.
 */
export class PuffTrail {
  readonly puffs: Puff[] = [];
  private readonly spacing: number;
  private readonly probeStep: number;
  private untilProbe: number;
  private pointer: Vector3;
  private lastPuff = new Vector3();

  constructor(
    private readonly canvas: Model,
    radius: number,
    start: Spot,
  ) {
    this.spacing = radius * SPACING;
    this.untilProbe = this.probeStep = this.spacing / PROBES_PER_PUFF;
    this.pointer = this.positionOf(start);
    this.puff(start);
  }

  /** Returns whether there are new puffs. */
  extend(to: Vector3, spotBehind: (point: Vector3) => Spot | null): boolean {
    const count = this.puffs.length;
    const length = this.pointer.distanceTo(to);
    for (; this.untilProbe <= length; this.untilProbe += this.probeStep) {
      const spot = spotBehind(this.pointer.clone().lerp(to, this.untilProbe / length));
      // Half a probe early, so that the gaps average out at the spacing.
      if (spot && this.positionOf(spot).distanceTo(this.lastPuff) >= this.spacing - this.probeStep / 2)
        this.puff(spot);
    }
    this.untilProbe -= length;
    this.pointer = to;
    return this.puffs.length > count;
  }

  private positionOf(spot: Spot): Vector3 {
    return new Vector3(...spotPosition(this.canvas, spot));
  }

  private puff(spot: Spot): void {
    this.lastPuff = this.positionOf(spot);
    this.puffs.push({ triangle: spot.triangle, barycentric: spot.barycentric });
  }
}
