// Adding and moving landmarks, with their mirror images across x = 0.
import { vertexPosition, vertexSpot, type Model, type Spot, type Vec3 } from '../../core/model';
import { skinVertex } from '../../viewport/skin';
import type { Viewport } from '../../viewport/viewport';
import type { Face } from './preview';
import { addScaled, distance, isMoved, STILL, withLandmarks, type DeformState, type Landmark } from './state';

// As shares of the mesh's size. A pair any closer to the midline would tear the skin between them.
const MIDLINE_REACH = 0.006;
const TWIN_REACH = 0.01;

function isOnMidline(model: Model, point: Vec3): boolean {
  return Math.abs(point[0]) <= MIDLINE_REACH * model.size;
}

function mirrored([x, y, z]: Vec3): Vec3 {
  return [-x, y, z];
}

function spotOf(viewport: Viewport, model: Model, { place, rest }: Landmark): Spot {
  return ('vertex' in place ? vertexSpot(model, place.vertex) : null) ?? viewport.nearestSpot(rest);
}

export function landmarkAt(state: DeformState, vertex: number): Landmark | undefined {
  return state.landmarks.find(({ place }) => 'vertex' in place && place.vertex === vertex);
}

/** The vertex for a click, drawn to the midline if it is nearly there. */
export function symmetricVertex(viewport: Viewport, model: Model, vertex: number): number {
  const point = vertexPosition(model.positions, vertex);
  if (point[0] === 0 || !isOnMidline(model, point)) return vertex;
  return viewport.nearestSpot([0, point[1], point[2]]).vertex;
}

/**
 * Adds a landmark that asks for the motion which its vertex has already. That leaves the face as it is,
 * provided that the width, which the server would derive anew from the landmarks, is held too.
 */
export function withLandmarkAt(state: DeformState, face: Face, vertex: number): DeformState {
  if (landmarkAt(state, vertex)) return state;
  const rest = vertexPosition(state.model.positions, vertex);
  const posed = state.landmarks.some(isMoved) ? face.positions : null;
  const motion = posed ? addScaled(vertexPosition(posed, vertex), rest, -1) : STILL;
  const landmark: Landmark = {
    id: (state.landmarks.at(-1)?.id ?? 0) + 1,
    name: null,
    place: { vertex },
    rest,
    displacement: addScaled(STILL, motion, 1 / state.strength),
  };
  return { ...state, landmarks: [...state.landmarks, landmark], width: state.width ?? (posed && face.width) };
}

function mirrorVertex(viewport: Viewport, model: Model, landmark: Landmark): number | undefined {
  if (isOnMidline(model, landmark.rest) || model.triangles.length === 0) return undefined;
  const spot = spotOf(viewport, model, landmark);
  const image = viewport.mirrorSpot(spot)?.vertex;
  const isOnSkin = skinVertex(model, spot.vertex) === spot.vertex;
  return image !== undefined && isOnSkin ? skinVertex(model, image) : image;
}

export function twinOf(viewport: Viewport, state: DeformState, landmark: Landmark): Landmark | undefined {
  const vertex = mirrorVertex(viewport, state.model, landmark);
  if (vertex === undefined) return undefined;
  const gap = (a: Landmark, b: Landmark): number => distance(mirrored(a.rest), b.rest);
  const nearestImage = (of: Landmark): Landmark =>
    state.landmarks.reduce((a, b) => (gap(of, b) < gap(of, a) ? b : a));
  // A scan is never quite symmetric, so landmarks that are each other's nearest image pair up too.
  const near = nearestImage(landmark);
  const isPair = gap(landmark, near) <= TWIN_REACH * state.model.size && nearestImage(near) === landmark;
  const twin = landmarkAt(state, vertex) ?? (isPair ? near : undefined);
  return twin === landmark ? undefined : twin;
}

/** Gives a landmark its twin, if it has none and the mesh has a place for one. */
export function withTwin(
  viewport: Viewport,
  state: DeformState,
  face: Face,
  landmark: Landmark,
): DeformState {
  const vertex = mirrorVertex(viewport, state.model, landmark);
  return vertex === undefined || twinOf(viewport, state, landmark)
    ? state
    : withLandmarkAt(state, face, vertex);
}

/** Returns the function that moves a landmark by an offset, as shown, from where it is in `state`. */
export function mover(
  viewport: Viewport,
  state: DeformState,
  landmark: Landmark,
  mirror: boolean,
): (offset: Vec3) => DeformState {
  const twin = mirror ? twinOf(viewport, state, landmark) : undefined;
  const keepsToMidline = mirror && isOnMidline(state.model, landmark.rest);
  const moved = (each: Landmark, offset: Vec3): Landmark => ({
    ...each,
    displacement: addScaled(each.displacement, offset, 1 / state.strength),
  });
  return (offset) =>
    withLandmarks(
      state,
      state.landmarks.map((each) => {
        if (each === landmark) return moved(each, keepsToMidline ? [0, offset[1], offset[2]] : offset);
        return each === twin ? moved(each, mirrored(offset)) : each;
      }),
    );
}
