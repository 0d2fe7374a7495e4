import type { Vector2, Vector3 } from 'three';
import { part } from './dom';
import type { Camera } from './camera';
import type { Space } from './space';
import type { Marker } from './types';

const REACH_PIXELS = 12;
/** In pixels. */
const RADIUS = { numbered: 8.5, plain: 5 };

interface Pin {
  readonly dot: HTMLElement;
  readonly line: HTMLElement;
  point: Vector3;
  from: Vector3 | undefined;
  pixel: Vector2 | null;
}

function translation(pixel: Vector2): string {
  return `translate(${pixel.x.toFixed(1)}px, ${pixel.y.toFixed(1)}px)`;
}

/** Numbered dots over the canvas. As elements they stay sharp, and change without a redraw. */
export class Markers {
  readonly element = part('markers');
  private readonly pins = new Map<number, Pin>();

  constructor(private readonly camera: Camera) {}

  set(markers: readonly Marker[], space: Space): void {
    const gone = new Map(this.pins);
    for (const marker of markers) {
      gone.delete(marker.id);
      const point = space.toScene(marker.position);
      const pin = this.pins.get(marker.id) ?? this.add(marker.id, point);
      pin.point = point;
      pin.from = marker.from && space.toScene(marker.from);
      pin.dot.textContent = marker.label ?? '';
      pin.dot.dataset.state = marker.state ?? 'plain';
    }
    for (const [id, pin] of gone) {
      pin.dot.remove();
      pin.line.remove();
      this.pins.delete(id);
    }
    this.place();
  }

  place(): void {
    for (const pin of this.pins.values()) {
      const pixel = this.camera.pixelOfPoint(pin.point);
      const start = pin.from && this.camera.pixelOfPoint(pin.from);
      pin.pixel = pixel;
      pin.dot.hidden = !pixel;
      pin.line.hidden = !pixel || !start;
      if (pixel) pin.dot.style.transform = translation(pixel);
      if (pixel && start) {
        const span = pixel.clone().sub(start);
        pin.line.style.width = `${span.length().toFixed(1)}px`;
        pin.line.style.transform = `${translation(start)} rotate(${span.angle().toFixed(4)}rad)`;
      }
    }
  }

  dim(isCovered: (point: Vector3) => boolean): void {
    for (const pin of this.pins.values()) {
      pin.line.classList.toggle('is-behind', pin.dot.classList.toggle('is-behind', isCovered(pin.point)));
    }
  }

  /** The nearest marker within reach that is not dimmed. */
  at(pixel: Vector2): number | null {
    let nearest: number | null = null;
    let reach = REACH_PIXELS;
    for (const [id, pin] of this.pins) {
      const distance = pin.pixel?.distanceTo(pixel) ?? Infinity;
      if (distance <= reach && !pin.dot.classList.contains('is-behind')) {
        nearest = id;
        reach = distance;
      }
    }
    return nearest;
  }

  /** Whether a pixel lies on a marker's dot, as it is drawn while the pointer is elsewhere. */
  isOn(id: number, pixel: Vector2): boolean {
    const pin = this.pins.get(id);
    return (
      (pin?.pixel?.distanceTo(pixel) ?? Infinity) <= (pin?.dot.textContent ? RADIUS.numbered : RADIUS.plain)
    );
  }

  get isEmpty(): boolean {
    return this.pins.size === 0;
  }

  highlight(hovered: number | null): void {
    for (const [id, pin] of this.pins) pin.dot.classList.toggle('is-hovered', id === hovered);
  }

  private add(id: number, point: Vector3): Pin {
    const pin = { dot: part('marker'), line: part('marker-line'), point, from: undefined, pixel: null };
    pin.dot.dataset.marker = String(id);
    this.element.prepend(pin.line);
    this.element.append(pin.dot);
    this.pins.set(id, pin);
    return pin;
  }
}
