import { Plane, Ray, Scene, Vector3 } from 'three';
import { frameOfBounds } from '../core/frame';
import type { Model, Spot, Vec3 } from '../core/model';
import { part } from './dom';
import { Figure } from './figure';
import { displacementHeat, weightHeat, type Heat } from './heat';
import { routePointer } from './input';
import { Legend } from './legend';
import { Markers } from './markers';
import { Camera } from './camera';
import { Screen } from './screen';
import { Space } from './space';
import type { Brush, Marker, Pointer, Tool, ViewOptions } from './types';
import './viewport.css';

export type { Brush, Gesture, Marker, Pointer, Tool, ViewOptions } from './types';

/** How long results must pause before the picking tree is refitted just to dim markers. */
const SETTLE_MILLISECONDS = 150;
const EMPTY_SPACE = new Space(frameOfBounds({ min: [0, 0, 0], max: [0, 0, 0] }));

/** A view of one head. It draws only when something has changed and it is visible. */
export class Viewport {
  readonly element = document.createElement('div');
  tool: Tool | null = null;
  private readonly title = part('title');
  private readonly badge = part('badge', 'Before');
  private readonly legend = new Legend();
  private readonly scene = new Scene();
  private readonly screen: Screen;
  private readonly camera: Camera;
  private readonly markers: Markers;
  private figure: Figure | null = null;
  private result: Float32Array | null = null;
  private weights: Float32Array | null = null;
  private brush: Brush | null = null;
  private options: ViewOptions = {
    before: false,
    wireframe: false,
    smooth: true,
    clay: false,
    displacement: false,
  };
  private frameRequest = 0;
  private settleTimer = 0;

  /** `fixedOptions` hold whatever `setOptions` is given. */
  constructor(
    title: string,
    private readonly fixedOptions: Partial<ViewOptions> = {},
  ) {
    const redraw = (): void => {
      this.redraw();
    };
    this.screen = new Screen(redraw);
    this.camera = new Camera(this.element, redraw);
    this.markers = new Markers(this.camera);
    this.element.className = 'viewport';
    this.element.tabIndex = 0;
    this.element.role = 'application';
    this.element.ariaDescription = 'Arrow keys orbit, or pan with Shift. Plus and minus zoom. Home resets.';
    this.element.append(
      this.screen.element,
      this.markers.element,
      this.title,
      this.badge,
      this.legend.element,
    );
    this.badge.hidden = true;
    this.setTitle(title);
    this.listen();
  }

  setTitle(title: string): void {
    this.title.textContent = title;
    this.element.ariaLabel = title;
  }

  /** Drops the result, weights, markers and brush of the model before. The camera stays if the frame does. */
  setModel(model: Model | null, frame = model?.frame): void {
    if (frame && frame !== this.figure?.frame) this.camera.frame(new Vector3(...frame.extent));
    this.figure?.dispose();
    this.figure = model && frame ? new Figure(model, frame) : null;
    this.result = this.weights = this.brush = null;
    if (this.figure) this.scene.add(this.figure.object);
    this.setMarkers([]);
    this.setOptions(this.options);
  }

  /** Shows a result, or with null the model at rest. */
  setPositions(positions: Float32Array | null): void {
    this.result = positions;
    this.showPositions();
    if (this.options.displacement) this.showHeat();
  }

  setWeights(weights: Float32Array | null): void {
    this.weights = weights;
    this.showHeat();
  }

  setMarkers(markers: readonly Marker[]): void {
    this.markers.set(markers, this.space);
    this.dimMarkersSoon();
  }

  setBrush(brush: Brush | null): void {
    if (brush === this.brush) return;
    this.brush = brush;
    this.redraw();
  }

  setOptions(options: ViewOptions): void {
    this.options = { ...options, ...this.fixedOptions };
    this.figure?.setOptions(this.options);
    this.showPositions();
    this.showHeat();
  }

  resetView(): void {
    this.camera.reset();
  }

  /** From now on, moving either camera moves both. */
  linkCamera(other: Viewport): void {
    this.camera.link(other.camera);
  }

  /** Where the pointer is on the plane through a point that faces the camera. */
  dragPoint(event: PointerEvent, through: Vec3): Vec3 {
    const plane = new Plane().setFromNormalAndCoplanarPoint(this.camera.axis(2), this.space.toScene(through));
    const point = this.camera.ray(event).intersectPlane(plane, new Vector3());
    return point ? this.space.toModel(point) : through;
  }

  /** Where the line of sight through a point meets the skin as shown. */
  spotBehind(point: Vec3): Spot | null {
    const eye = this.camera.lens.position;
    return this.figure?.picker.pickSkin(new Ray(eye, this.space.toScene(point).sub(eye).normalize())) ?? null;
  }

  /** In the model's space. */
  viewAxes(): { right: Vec3; up: Vec3; toward: Vec3 } {
    const axis = (index: 0 | 1 | 2): Vec3 => this.space.directionToModel(this.camera.axis(index));
    return { right: axis(0), up: axis(1), toward: axis(2) };
  }

  /** How many pixels apart two spots are, as shown. */
  pixelsBetween(first: Spot, second: Spot): number {
    const [from, to] = [first, second].map(
      (spot) => this.figure && this.camera.pixelOfPoint(this.figure.picker.pointAsShown(spot)),
    );
    return from && to ? from.distanceTo(to) : Infinity;
  }

  /** Across the face's plane at rest, keeping to the same lip; null on the midline or with no counterpart. */
  mirrorSpot(spot: Spot): Spot | null {
    return this.figure?.picker.mirrorSpot(spot) ?? null;
  }

  /** On the model at rest. */
  nearestSpot(position: Vec3): Spot {
    const spot = this.figure?.picker.nearestSpot(this.space.toScene(position));
    if (!spot) throw new Error('There is no mesh to place this point on.');
    return spot;
  }

  private get space(): Space {
    return this.figure?.space ?? EMPTY_SPACE;
  }

  private listen(): void {
    routePointer(this.element, {
      tool: () => this.tool,
      pointer: (event) => this.pointer(event),
      highlight: (marker) => {
        this.markers.highlight(marker);
      },
    });
    const onKey = (event: KeyboardEvent): void => {
      if (event.target !== this.element || event.defaultPrevented) return;
      if (this.camera.key(event)) event.preventDefault();
    };
    // The window's last listener, so that a mode that wants the same keys has had them first.
    this.element.addEventListener('focus', () => window.addEventListener('keydown', onKey));
    this.element.addEventListener('blur', () => window.removeEventListener('keydown', onKey));
    new ResizeObserver(() => {
      this.draw();
    }).observe(this.element);
  }

  private pointer(event: PointerEvent): Pointer {
    const picker = this.figure?.picker;
    const ray = this.camera.ray(event);
    const pixel = this.camera.pixelOfEvent(event);
    const marker = this.markers.at(pixel);
    let spot: Spot | null | undefined;
    return {
      event,
      marker,
      isOnMarker: marker !== null && this.markers.isOn(marker, pixel),
      get skinSpot(): Spot | null {
        return picker?.pickSkin(ray) ?? null;
      },
      // Dragging a landmark never asks, and so never pays for a refit.
      get spot(): Spot | null {
        if (spot === undefined) spot = picker?.pick(ray) ?? null;
        return spot;
      },
    };
  }

  private showPositions(): void {
    this.figure?.setPositions((this.options.before ? null : this.result) ?? this.figure.model.positions);
    this.badge.hidden = !(this.options.before && this.result);
    this.redraw();
  }

  private heat(): Heat | null {
    if (!this.figure) return null;
    if (this.options.displacement && this.result) {
      return displacementHeat(this.figure.model.positions, this.result);
    }
    return this.weights && weightHeat(this.weights);
  }

  private showHeat(): void {
    const heat = this.heat();
    this.figure?.setHeat(heat);
    this.legend.show(heat);
    this.redraw();
  }

  private dimMarkersSoon(): void {
    const picker = this.figure?.picker;
    const dim = (): void => {
      this.markers.dim((point) => picker?.isCovered(point, this.camera.lens.position) ?? false);
    };
    clearTimeout(this.settleTimer);
    if (this.markers.isEmpty) return;
    if (picker?.isReady) dim();
    else this.settleTimer = window.setTimeout(dim, SETTLE_MILLISECONDS);
  }

  private redraw(): void {
    this.frameRequest ||= requestAnimationFrame(() => {
      this.draw();
    });
  }

  private draw(): void {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = 0;
    const { clientWidth, clientHeight } = this.element;
    if (clientWidth === 0 || clientHeight === 0) return;
    this.camera.resize(clientWidth, clientHeight);
    this.figure?.setBrush(this.brush);
    this.figure?.prepare();
    this.screen.draw(this.scene, this.camera.lens);
    this.markers.place();
    this.dimMarkersSoon();
  }
}
