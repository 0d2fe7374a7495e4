import { Box3, Vector3 } from 'three';
import { type Model, spotPosition } from '../core/model';
import { piecesOf } from './skin';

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

function boxOf(points: Float32Array, vertices: Iterable<number>): Box3 {
  const [box, point] = [new Box3(), new Vector3()];
  for (const vertex of vertices) box.expandByPoint(point.fromArray(points, 3 * vertex));
  return box;
}

/** A ball, or the front of one. */
function isRound(box: Box3): boolean {
  const { x, y, z } = box.getSize(new Vector3());
  return Math.min(x, y) > 0.75 * Math.max(x, y) && z > 0.25 * x;
}

function markGaze(points: Float32Array, vertices: Uint32Array | number[], gaze: Float32Array): void {
  const box = boxOf(points, vertices);
  if (!isRound(box)) return;
  const radius = (box.max.x - box.min.x) / 2;
  const back = box.getCenter(new Vector3()).setZ(box.max.z - 2 * radius);
  const point = new Vector3();
  for (const vertex of vertices) {
    point
      .fromArray(points, 3 * vertex)
      .sub(back)
      .divideScalar(radius)
      .toArray(gaze, 3 * vertex);
  }
}

/** The vertices of each round piece, about as wide as an eye, whose front lies between the eye's corners. */
function findEyeballs(model: Model, points: Float32Array): number[][] {
  const { pieces, skin } = piecesOf(model);
  const members = new Map<number, number[]>();
  pieces.forEach((piece, vertex) => {
    if (!skin[vertex] && !members.get(piece)?.push(vertex)) members.set(piece, [vertex]);
  });
  return ['left', 'right'].flatMap((side) => {
    const [inner, outer] = model.landmarks
      .filter(({ name }) => name === `eye_inner_${side}` || name === `eye_outer_${side}`)
      .map(({ spot }) => new Vector3(...spotPosition(model, spot, points)));
    if (!outer) return [];
    const width = inner.distanceTo(outer);
    const middle = inner.lerp(outer, 0.5);
    return [...members.values()].filter((vertices) => {
      const box = boxOf(points, vertices);
      const front = box.getCenter(new Vector3()).setZ(box.max.z);
      const size = (box.max.x - box.min.x) / width;
      return isRound(box) && size > 0.6 && size < 1.6 && front.distanceTo(middle) < 0.5 * width;
    });
  });
}

/** Clay, with teeth and the like told by their groups' names, and eyes by their place too. `points` are in the scene's space. */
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
  for (const vertices of gaze.some(Boolean) ? [] : findEyeballs(model, points)) {
    for (const vertex of vertices) colours.set(EYE, 4 * vertex);
    markGaze(points, vertices, gaze);
  }
  return { colours, gaze };
}
