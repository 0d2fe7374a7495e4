// Where a head is, which way it looks and how large it is. The camera, the mirror and every tolerance follow from this.
import { MathUtils, Vector3 } from 'three';
import { addScaled, distance, dot, type Vec3 } from './vector';

export interface Frame {
  /** On the plane of symmetry. */
  readonly centre: Vec3;
  readonly left: Vec3;
  readonly up: Vec3;
  readonly forward: Vec3;
  /** The diagonal of a box around the head. */
  readonly size: number;
  /** What the camera opens on, along the three axes and in units of `size`. */
  readonly extent: Vec3;
}

/** The API's frame of a face. Its origin lies between the eyes. */
export interface FaceFrame {
  origin: Vec3;
  left: Vec3;
  up: Vec3;
  forward: Vec3;
  eye_span: number;
}

export const EYE_SPANS_IN_A_HEAD = 3.8;
/** In eye spans: the middle of a head from between its eyes, and the box that holds the head and some hair. */
const HEAD = { below: 0.2, behind: 0.9, extent: [2.1, 3, 2.4] };
/** From between the eyes to the chin, in eye spans. */
const SHORTEST_HUMAN_FACE = 1.1;
/** In degrees. A face that is found this near to one of the file's axes was modelled along it. */
const SNAP = { left: 0.3, up: 20 };

function snapped(direction: Vec3, degrees: number): Vector3 {
  const least = Math.cos((degrees * Math.PI) / 180);
  const axis = new Vector3(...direction.map((value) => (Math.abs(value) > least ? Math.sign(value) : 0)));
  return axis.lengthSq() > 0 ? axis : new Vector3(...direction);
}

export function frameOfFace(face: FaceFrame, chin: Vec3): Frame {
  const left = snapped(face.left, SNAP.left);
  const up = snapped(face.up, SNAP.up).projectOnPlane(left).normalize();
  const forward = left.clone().cross(up);
  // A cartoon's eyes are far apart for its head, so its short face has a say in how near the camera goes.
  const zoom = MathUtils.clamp(
    Math.sqrt(distance(chin, face.origin) / face.eye_span / SHORTEST_HUMAN_FACE),
    0.7,
    1,
  );
  const centre = new Vector3(...face.origin)
    .addScaledVector(up, -HEAD.below * zoom ** 2 * face.eye_span)
    .addScaledVector(forward, -HEAD.behind * face.eye_span);
  return {
    centre: centre.toArray(),
    left: left.toArray(),
    up: up.toArray(),
    forward: forward.toArray(),
    size: EYE_SPANS_IN_A_HEAD * face.eye_span,
    extent: new Vector3(...HEAD.extent).multiplyScalar(zoom / EYE_SPANS_IN_A_HEAD).toArray(),
  };
}

/** A mesh with no face is taken to be all head, looking along +z with +y up. */
export function frameOfBounds({ min, max }: { min: Vec3; max: Vec3 }): Frame {
  const size = distance(min, max) || 1;
  const sides = addScaled(max, min, -1);
  return {
    centre: addScaled(min, sides, 0.5),
    left: [1, 0, 0],
    up: [0, 1, 0],
    forward: [0, 0, 1],
    size,
    extent: addScaled([0, 0, 0], sides, 1 / size),
  };
}

/** How far a point lies from the plane of symmetry, towards the character's left. */
export function leftOf(frame: Frame, point: Vec3): number {
  return dot(addScaled(point, frame.centre, -1), frame.left);
}

export function mirrorPoint(frame: Frame, point: Vec3): Vec3 {
  return addScaled(point, frame.left, -2 * leftOf(frame, point));
}
