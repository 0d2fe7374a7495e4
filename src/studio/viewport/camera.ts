import { MathUtils, MOUSE, PerspectiveCamera, Raycaster, Vector2, Vector3, type Ray } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

// A portrait lens, from a fixed distance so that linked views of different widths agree.
const FIELD_OF_VIEW = 24;
const HOME_DISTANCE = 2.4;
const FILLED_SHARE = 0.88;
const KEY_TURN = Math.PI / 24;
const KEY_PAN_PIXELS = 24;
const KEY_ZOOM = 0.85;
const ARROWS: Partial<Record<string, readonly [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The camera, and the ways in which the user moves it. */
export class Camera {
  readonly lens = new PerspectiveCamera(FIELD_OF_VIEW, 1, 0.02, 40);
  private readonly controls: OrbitControls;
  private readonly linked = new Set<Camera>();
  private readonly size = new Vector2(1, 1);
  private extent = new Vector3(1, 1, 1);

  constructor(
    private readonly element: HTMLElement,
    private readonly onChange: () => void,
  ) {
    this.lens.position.set(0, 0, HOME_DISTANCE);
    this.controls = new OrbitControls(this.lens, element);
    this.controls.mouseButtons = { LEFT: MOUSE.ROTATE, MIDDLE: MOUSE.PAN, RIGHT: MOUSE.ROTATE };
    this.controls.zoomToCursor = true;
    this.controls.zoomSpeed = 1.6;
    this.controls.rotateSpeed = 0.7;
    this.controls.minDistance = 0.1;
    this.controls.maxDistance = 20;
    this.controls.addEventListener('change', () => {
      this.moved();
    });
    this.moved();
  }

  link(other: Camera): void {
    this.linked.add(other);
    other.linked.add(this);
    other.moved();
  }

  frame(extent: Vector3): void {
    this.extent = extent;
    this.fit();
    this.reset();
  }

  reset(): void {
    this.lens.position.set(0, 0, HOME_DISTANCE);
    this.controls.target.set(0, 0, 0);
    this.controls.update();
    this.moved();
  }

  resize(width: number, height: number): void {
    this.size.set(width, height);
    this.fit();
  }

  /** Arrows orbit, or pan with Shift; + and - zoom; Home resets. True if the key is one of those. */
  key(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    const arrow = ARROWS[event.key];
    if (arrow && event.shiftKey) {
      this.controls.pan(arrow[0] * KEY_PAN_PIXELS, arrow[1] * KEY_PAN_PIXELS);
    } else if (arrow) {
      this.controls.rotateLeft(arrow[0] * KEY_TURN);
      this.controls.rotateUp(arrow[1] * KEY_TURN);
    } else if (event.key === '+' || event.key === '=') {
      this.controls.dollyIn(KEY_ZOOM);
    } else if (event.key === '-') {
      this.controls.dollyOut(KEY_ZOOM);
    } else if (event.key === 'Home') {
      this.reset();
    } else {
      return false;
    }
    return true;
  }

  pixelOfEvent(event: MouseEvent): Vector2 {
    const { left, top } = this.element.getBoundingClientRect();
    return new Vector2(event.clientX - left, event.clientY - top);
  }

  /** Null behind the camera. */
  pixelOfPoint(point: Vector3): Vector2 | null {
    const { x, y, z } = point.clone().project(this.lens);
    return Math.abs(z) <= 1 ? new Vector2((1 + x) / 2, (1 - y) / 2).multiply(this.size) : null;
  }

  ray(event: MouseEvent): Ray {
    const { x, y } = this.pixelOfEvent(event).divide(this.size);
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), this.lens);
    return caster.ray;
  }

  /** Right, up, or toward the viewer. */
  axis(index: 0 | 1 | 2): Vector3 {
    return new Vector3().setFromMatrixColumn(this.lens.matrixWorld, index);
  }

  /** Sets the lens so that, from home, the head fills the view whatever its shape. */
  private fit(): void {
    const aspect = this.size.x / this.size.y;
    const distance = HOME_DISTANCE - this.extent.z / 4;
    const needed = Math.max(this.extent.y, this.extent.x / aspect, 0.2) / FILLED_SHARE;
    this.lens.aspect = aspect;
    this.lens.fov = MathUtils.radToDeg(2 * Math.atan(needed / 2 / distance));
    this.lens.updateProjectionMatrix();
  }

  private moved(): void {
    for (const camera of [this, ...this.linked]) {
      camera.lens.position.copy(this.lens.position);
      camera.lens.quaternion.copy(this.lens.quaternion);
      camera.controls.target.copy(this.controls.target);
      camera.lens.updateMatrixWorld();
      camera.onChange();
    }
  }
}
