import type { Spot, Vec3 } from '../core/model';

export interface ViewOptions {
  before: boolean;
  wireframe: boolean;
  smooth: boolean;
  clay: boolean;
  displacement: boolean;
}

export interface Marker {
  id: number;
  position: Vec3;
  /** Draws a line from here. */
  from?: Vec3;
  label?: string;
  state?: 'selected' | 'doubtful' | 'next' | 'placed' | 'finding';
}

export interface Brush {
  spot: Spot;
  radius: number;
  mirror: boolean;
}

export interface Pointer {
  /** On the surface as shown, found when first read. */
  spot: Spot | null;
  /** The same, seen through what the face wears. */
  skinSpot: Spot | null;
  /** The nearest within easy reach. */
  marker: number | null;
  /** Whether the pointer is on that marker's very dot. */
  isOnMarker: boolean;
  event: PointerEvent;
}

/** One that is called off by a key gets no `end`, and what it previewed is dropped. */
export interface Gesture {
  move(pointer: Pointer): void;
  end(pointer: Pointer, moved: boolean): void;
}

export interface Tool {
  /** The left button went down. Null lets the drag orbit. */
  down?(pointer: Pointer): Gesture | null;
  /** A press that `down` declined and that did not move. */
  click?(pointer: Pointer): void;
  hover?(pointer: Pointer | null): void;
}
