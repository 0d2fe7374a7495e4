// A viewport that always shows a source as it is posed, since that is the surface that strokes land on.
import { Ray, Vector3 } from 'three';
import type { Model, Spot, Vec3 } from '../../core/model';
import { Picker } from '../../viewport/picker';
import { Space } from '../../viewport/space';
import { Viewport, type ViewOptions } from '../../viewport/viewport';
import { sameNumbers } from './sources';

export class CanvasView extends Viewport {
  private framed: Model | null = null;
  private surface: { space: Space; picker: Picker } | null = null;

  override setOptions(options: ViewOptions): void {
    super.setOptions({ ...options, before: false, displacement: false });
  }

  /** A canvas with the base's triangles is shown as a pose of the base, which leaves the camera where it is. */
  setCanvas(base: Model, canvas: Model): void {
    const model = sameNumbers(base.triangles, canvas.triangles) ? base : canvas;
    if (model !== this.framed) this.setModel(model);
    this.framed = model;
    this.setPositions(canvas.positions);
    const space = new Space(canvas);
    const points = space.allToScene(canvas.positions, new Float32Array(canvas.positions.length));
    this.surface = { space, picker: new Picker(canvas.triangles, points, space) };
  }

  /** Gives a function that finds the spot seen behind any point. `visible` is a point in front of the camera. */
  sight(visible: Vec3): (point: Vector3) => Spot | null {
    if (!this.surface) return () => null;
    const { space, picker } = this.surface;
    const eye = space.toScene(this.eye(visible, space.size).toArray());
    return (point) => picker.pick(new Ray(eye, space.toScene(point.toArray()).sub(eye).normalize()));
  }

  /** Where the lines of sight through two pixels meet. */
  private eye(visible: Vec3, depth: number): Vector3 {
    const deeper = new Vector3(...visible)
      .addScaledVector(new Vector3(...this.viewAxes().toward), -depth)
      .toArray();
    const at = (clientX: number, through: Vec3): Vector3 =>
      new Vector3(...this.dragPoint(new PointerEvent('pointermove', { clientX }), through));
    const [near, far] = [at(0, visible), at(0, deeper)];
    const spread = far.distanceTo(at(innerWidth, deeper)) / near.distanceTo(at(innerWidth, visible));
    return near.lerp(far, 1 / (1 - spread));
  }
}
