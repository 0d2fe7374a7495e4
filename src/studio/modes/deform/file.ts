// Saved landmarks: a request for POST /v1/deform, or just its list of landmarks.
import { isFields, isMeshId, refuseOtherFields, type Fields } from '../../core/json';
import {
  partnersOf,
  pointName,
  readLocations,
  readPoint,
  type Location,
  type Place,
} from '../../core/locations';
import { spotPosition, triangleSpot, vertexPosition, type Model, type Vec3 } from '../../core/model';
import { addScaled, distance } from '../../core/vector';
import { isKernel, KERNELS } from './kernels';
import { jobOf, STILL, STRENGTH_RANGE, type DeformState, type Landmark } from './state';

type Located = Omit<Landmark, 'id'>;

const MAX_LANDMARKS = 10_000;
/** As a share of the head's size. */
const FAR_FROM_SURFACE = 0.05;
const REQUEST_FIELDS = [
  'mesh',
  'landmarks',
  'targets',
  'displacements',
  'kernel',
  'c',
  'layers',
  'strength',
  'format',
];
const LANDMARK_FIELDS = ['name', 'vertex', 'position', 'triangle', 'barycentric', 'target', 'displacement'];

export function savedRequest(state: DeformState): Fields {
  return { ...jobOf(state).fields, mesh: state.model.id };
}

/** Whether a file is a request, rather than a list of points that the server should read. */
export function isRequest(json: unknown): boolean {
  return isFields(json) && Array.isArray(json.landmarks) && !('frame' in json);
}

function restOf(model: Model, place: Place): Vec3 {
  if ('vertex' in place) return vertexPosition(model.positions, place.vertex);
  if ('position' in place) return place.position;
  return spotPosition(model, triangleSpot(model, place.triangle, place.barycentric));
}

function withMotion({ name, place, fields }: Location, model: Model, where: string): Located {
  refuseOtherFields(fields, LANDMARK_FIELDS, where);
  if ('target' in fields && 'displacement' in fields)
    throw new Error(`${where} has both a target and a displacement.`);
  const rest = restOf(model, place);
  const displacement =
    'target' in fields
      ? addScaled(readPoint(fields.target, `The target of ${where}`), rest, -1)
      : readPoint(fields.displacement ?? STILL, `The displacement of ${where}`);
  return { name, place, rest, displacement };
}

function readList(request: Fields, field: string, model: Model): Located[] {
  const locations = readLocations(request[field], model, field, MAX_LANDMARKS);
  return locations.map((location, index) => withMotion(location, model, pointName(field, index)));
}

function withListedMotion(landmarks: Located[], request: Fields, model: Model): Located[] {
  const [field, second] = ['targets', 'displacements'].filter((key) => key in request);
  if (field === undefined) return landmarks;
  if (second !== undefined) throw new Error('The file has both targets and displacements.');
  const goals = readList(request, field, model);
  if (goals.length !== landmarks.length)
    throw new Error(
      `The file has ${String(landmarks.length)} landmarks but ${String(goals.length)} ${field}.`,
    );
  const partners = partnersOf(landmarks, goals);
  return landmarks.map((landmark, index) => ({
    ...landmark,
    displacement: addScaled(partners[index].rest, landmark.rest, field === 'targets' ? -1 : 0),
  }));
}

function readSettings({ kernel, c, layers, strength = 1 }: Fields, state: DeformState): DeformState {
  if (kernel !== undefined && !isKernel(kernel))
    throw new Error(`The kernel must be one of ${Object.keys(KERNELS).join(', ')}.`);
  if (c !== undefined && !(typeof c === 'number' && c > 0)) throw new Error('"c" must be a number above 0.');
  if (layers !== undefined && (typeof layers !== 'number' || c === undefined))
    throw new Error('"layers" must be a number, and come with "c".');
  const { min, max } = STRENGTH_RANGE;
  if (typeof strength !== 'number' || strength < min || strength > max)
    throw new Error(`"strength" must be from ${String(min)} to ${String(max)}.`);
  const width = c === undefined ? null : { c, layers: layers ?? null, isHeld: false };
  return { ...state, kernel: kernel ?? 'auto', width, strength };
}

/** The state with a file's landmarks, and its settings if it is a request. Throws if they do not suit the mesh. */
export function readLandmarks(
  json: unknown,
  state: DeformState,
  nearestOnMesh: (point: Vec3) => Vec3,
): DeformState {
  const { model } = state;
  const request = isFields(json) ? json : { landmarks: json };
  if (isMeshId(request.mesh) && request.mesh !== model.id)
    throw new Error(
      `These landmarks were saved for another mesh than ${model.fileName}. Open that mesh first or, ` +
        'if both have the same vertices in the same order, delete "mesh" from the file.',
    );
  const located = readList(request, 'landmarks', model);
  refuseOtherFields(request, REQUEST_FIELDS, 'The file');
  const far = located.filter(
    ({ place, rest }) =>
      'position' in place && distance(rest, nearestOnMesh(rest)) > FAR_FROM_SURFACE * model.frame.size,
  );
  if (far.length > located.length / 2)
    throw new Error(
      `These landmarks are for another mesh, or in other units: most lie far from ${model.fileName}.`,
    );
  const landmarks = withListedMotion(located, request, model).map((each, index) => ({
    ...each,
    id: index + 1,
  }));
  return { ...(isFields(json) ? readSettings(request, state) : state), landmarks };
}
