import { Box3, Vector3 } from 'three';
import type { Model } from '../core/model';

/** Red, green, blue and gloss, from 0 to 255. */
type Tint = readonly [number, number, number, number];

const CLAY: Tint = [214, 176, 154, 40];
const EYE: Tint = [244, 241, 236, 255];
const FILM: Tint = [0, 0, 0, 0];
const PARTS: readonly (readonly [RegExp, Tint])[] = [
  // Shells over the eyes that are meant to be transparent. The shader leaves black out.
  [/eye.?(occlusion|blend)|lacrimal|tear.?line/i, FILM],
  [/lash/i, [132, 100, 86, 0]],
  [/gum|tongue/i, [190, 104, 104, 90]],
  [/teeth|tooth/i, [246, 240, 224, 170]],
  [/sclera|cornea|iris|eyeball|eyes?[^a-z]*(l|r|left|right)?[^a-z]*$/i, EYE],
];

interface Tints {
  readonly colours: Uint8Array;
  /** For each vertex of an eyeball, its place in radii from the ball's back; zeros for the rest. */
  readonly gaze: Float32Array;
}

function markGaze(points: Float32Array, vertices: Uint32Array, gaze: Float32Array): void {
  const point = new Vector3();
  const box = new Box3();
  for (const vertex of vertices) box.expandByPoint(point.fromArray(points, 3 * vertex));
  const extent = box.getSize(new Vector3()).toArray();
  const isBall = Math.min(...extent) > 0.75 * Math.max(...extent);
  if (!isBall) return;
  const back = box.getCenter(new Vector3()).setZ(box.min.z);
  const radius = extent[0] / 2;
  for (const vertex of vertices) {
    point
      .fromArray(points, 3 * vertex)
      .sub(back)
      .divideScalar(radius)
      .toArray(gaze, 3 * vertex);
  }
}

/** Clay, with eyes, teeth and the like told apart by the names of their groups. `points` are in the scene's space. */
export function tintsOf(model: Model, points: Float32Array): Tints {
  const colours = new Uint8Array(4 * model.vertexCount);
  const gaze = new Float32Array(3 * model.vertexCount);
  for (let at = 0; at < colours.length; at += 4) colours.set(CLAY, at);
  for (const { name, vertices } of model.groups) {
    const tint = PARTS.find(([pattern]) => pattern.test(name))?.[1];
    // A whole head may well be named "head_with_teeth".
    if (!tint || vertices.length > model.vertexCount / 2) continue;
    for (const vertex of vertices) colours.set(tint, 4 * vertex);
    if (tint === EYE) markGaze(points, vertices, gaze);
  }
  return { colours, gaze };
}
