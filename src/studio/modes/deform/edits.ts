// Adding and moving landmarks, with their mirror images across the face's plane of symmetry.
import { leftOf, mirrorPoint } from '../../core/frame';
import { placeOf } from '../../core/locations';
import { spotPosition, triangleSpot, vertexSpot, type Model, type Spot, type Vec3 } from '../../core/model';
import { addScaled, distance, dot } from '../../core/vector';
import type { Viewport } from '../../viewport/viewport';
import type { Face } from './preview';
import { isMoved, STILL, withLandmarks, type DeformState, type Landmark } from './state';

// As shares of the head's size. A pair any closer to the midline would tear the skin between them.
const MIDLINE_REACH = 0.006;
const TWIN_REACH = 0.01;
const SAME_PLACE = 1e-5;
/** A vertex follows its landmark exactly, so a click goes to one if that moves it no further than this. */
const VERTEX_REACH_PIXELS = 6;

function isOnMidline({ frame }: Model, point: Vec3): boolean {
  return Math.abs(leftOf(frame, point)) <= MIDLINE_REACH * frame.size;
}

function spotOf(viewport: Viewport, model: Model, { place, rest }: Landmark): Spot {
  if ('triangle' in place) return triangleSpot(model, place.triangle, place.barycentric);
  return ('vertex' in place ? vertexSpot(model, place.vertex) : null) ?? viewport.nearestSpot(rest);
}

export function landmarkAt({ model, landmarks }: DeformState, spot: Spot): Landmark | undefined {
  const point = spotPosition(model, spot);
  // Closed lips have different vertices in one place.
  return landmarks.find(({ place, rest }) =>
    'vertex' in place && spot.barycentric.includes(1)
      ? place.vertex === spot.vertex
      : distance(rest, point) < SAME_PLACE * model.frame.size,
  );
}

export function snapped(viewport: Viewport, model: Model, spot: Spot): Spot {
  const corner = vertexSpot(model, spot.vertex);
  return corner && viewport.pixelsBetween(spot, corner) <= VERTEX_REACH_PIXELS ? corner : spot;
}

/** The spot for a click, drawn to the midline if it is nearly there. */
export function symmetricSpot(viewport: Viewport, model: Model, spot: Spot): Spot {
  const point = spotPosition(model, spot);
  if (!isOnMidline(model, point)) return spot;
  return viewport.nearestSpot(addScaled(point, model.frame.left, -leftOf(model.frame, point)));
}

/**
 * Adds a landmark that asks for the motion which its spot has already. That leaves the face as it is,
 * provided that the width, which the server would derive anew from the landmarks, is held too.
 */
export function withLandmarkAt(
  state: DeformState,
  face: Face,
  spot: Spot,
  name: string | null = null,
): DeformState {
  if (landmarkAt(state, spot)) return state;
  const rest = spotPosition(state.model, spot);
  const posed = state.landmarks.some(isMoved) ? face.positions : null;
  const motion = posed ? addScaled(spotPosition(state.model, spot, posed), rest, -1) : STILL;
  const landmark: Landmark = {
    id: (state.landmarks.at(-1)?.id ?? 0) + 1,
    name,
    place: placeOf(spot),
    rest,
    displacement: addScaled(STILL, motion, 1 / state.strength),
  };
  return { ...state, landmarks: [...state.landmarks, landmark], width: state.width ?? (posed && face.width) };
}

function mirrorSpot(viewport: Viewport, model: Model, landmark: Landmark): Spot | null {
  if (isOnMidline(model, landmark.rest) || model.triangles.length === 0) return null;
  const image = viewport.mirrorSpot(spotOf(viewport, model, landmark));
  return image && 'vertex' in landmark.place ? snapped(viewport, model, image) : image;
}

export function twinOf(viewport: Viewport, state: DeformState, landmark: Landmark): Landmark | undefined {
  const { frame } = state.model;
  const spot = mirrorSpot(viewport, state.model, landmark);
  if (!spot) return undefined;
  const gap = (a: Landmark, b: Landmark): number => distance(mirrorPoint(frame, a.rest), b.rest);
  const nearestImage = (of: Landmark): Landmark =>
    state.landmarks.reduce((a, b) => (gap(of, b) < gap(of, a) ? b : a));
  // A scan is never quite symmetric, so landmarks that are each other's nearest image pair up too.
  const near = nearestImage(landmark);
  const isPair = gap(landmark, near) <= TWIN_REACH * frame.size && nearestImage(near) === landmark;
  const twin = landmarkAt(state, spot) ?? (isPair ? near : undefined);
  return twin === landmark ? undefined : twin;
}

/** Gives a landmark its twin, if it has none and the mesh has a place for one. */
export function withTwin(
  viewport: Viewport,
  state: DeformState,
  face: Face,
  landmark: Landmark,
): DeformState {
  const spot = mirrorSpot(viewport, state.model, landmark);
  return !spot || twinOf(viewport, state, landmark) ? state : withLandmarkAt(state, face, spot);
}

/** Returns the function that moves a landmark by an offset, as shown, from where it is in `state`. */
export function mover(
  viewport: Viewport,
  state: DeformState,
  landmark: Landmark,
  mirror: boolean,
): (offset: Vec3) => DeformState {
  const { left } = state.model.frame;
  const twin = mirror ? twinOf(viewport, state, landmark) : undefined;
  const keepsToMidline = mirror && isOnMidline(state.model, landmark.rest);
  const moved = (each: Landmark, offset: Vec3, sideways: number): Landmark => ({
    ...each,
    displacement: addScaled(
      each.displacement,
      addScaled(offset, left, (sideways - 1) * dot(offset, left)),
      1 / state.strength,
    ),
  });
  return (offset) =>
    withLandmarks(
      state,
      state.landmarks.map((each) => {
        if (each === landmark) return moved(each, offset, keepsToMidline ? 0 : 1);
        return each === twin ? moved(each, offset, -1) : each;
      }),
    );
}
