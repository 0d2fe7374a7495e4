// Saved landmarks: a request for POST /v1/deform, or just its list of landmarks.
import { spotPosition, vertexPosition, type Model, type Vec3 } from '../../core/model';
import { isKernel, KERNELS } from './kernels';
import {
  addScaled,
  distance,
  jobOf,
  STILL,
  STRENGTH_RANGE,
  type DeformState,
  type Landmark,
  type Place,
} from './state';

type Fields = Record<string, unknown>;
type Located = Omit<Landmark, 'id'>;

const MAX_LANDMARKS = 10_000;
/** As a share of the mesh's size. */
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

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function checkFields(fields: Fields, known: readonly string[], where: string): void {
  const unknown = Object.keys(fields).find((key) => !known.includes(key));
  if (unknown !== undefined) throw new Error(`${where} has "${unknown}", which the Deform mode cannot use.`);
}

function readPoint(value: unknown, where: string): Vec3 {
  if (!Array.isArray(value) || value.length !== 3 || !value.every(Number.isFinite))
    throw new Error(`${where} must be three numbers.`);
  return value as [number, number, number];
}

function readIndex(value: unknown, count: number, noun: string, model: Model, where: string): number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 0)
    throw new Error(`${where} must give its ${noun} as a whole number from 0.`);
  if (value >= count)
    throw new Error(
      `These landmarks are for another mesh: ${where} is on ${noun} ${String(value)}, ` +
        `and ${model.fileName} has only ${String(count)}.`,
    );
  return value;
}

function readPlace(fields: Fields, model: Model, where: string): { place: Place; rest: Vec3 } {
  if (['vertex', 'position', 'triangle'].filter((key) => key in fields).length !== 1)
    throw new Error(`${where} needs exactly one of "vertex", "position" and "triangle".`);
  if ('vertex' in fields) {
    const vertex = readIndex(fields.vertex, model.vertexCount, 'vertex', model, where);
    return { place: { vertex }, rest: vertexPosition(model.positions, vertex) };
  }
  if ('position' in fields) {
    const position = readPoint(fields.position, `${where}.position`);
    return { place: { position }, rest: position };
  }
  const triangle = readIndex(fields.triangle, model.triangles.length / 3, 'triangle', model, where);
  const barycentric = readPoint(fields.barycentric, `${where}.barycentric`);
  if (Math.abs(barycentric[0] + barycentric[1] + barycentric[2] - 1) > 1e-3)
    throw new Error(`${where}.barycentric must add up to 1.`);
  return {
    place: { triangle, barycentric },
    rest: spotPosition(model, { triangle, barycentric, vertex: 0 }),
  };
}

function readLocation(value: unknown, model: Model, where: string): Located {
  const fields = isFields(value) ? value : Array.isArray(value) ? { position: value } : { vertex: value };
  checkFields(fields, LANDMARK_FIELDS, where);
  if ('name' in fields && typeof fields.name !== 'string') throw new Error(`${where}.name must be text.`);
  if ('target' in fields && 'displacement' in fields)
    throw new Error(`${where} has both a target and a displacement.`);
  const { place, rest } = readPlace(fields, model, where);
  const displacement =
    'target' in fields
      ? addScaled(readPoint(fields.target, `${where}.target`), rest, -1)
      : readPoint(fields.displacement ?? STILL, `${where}.displacement`);
  return { name: typeof fields.name === 'string' ? fields.name : null, place, rest, displacement };
}

function readList(request: Fields, field: string, model: Model): Located[] {
  const list = request[field];
  if (!Array.isArray(list) || list.length === 0) throw new Error(`The file has no list of ${field}.`);
  if (list.length > MAX_LANDMARKS)
    throw new Error(`The file has more than ${String(MAX_LANDMARKS)} ${field}.`);
  return list.map((value, index) => readLocation(value, model, `${field}[${String(index)}]`));
}

/** Pairs `targets` or `displacements` as the API does: by name if the names match one to one, otherwise by order. */
function withListedMotion(landmarks: Located[], request: Fields, model: Model): Located[] {
  const [field, second] = ['targets', 'displacements'].filter((key) => key in request);
  if (field === undefined) return landmarks;
  if (second !== undefined) throw new Error('The file has both targets and displacements.');
  const goals = readList(request, field, model);
  if (goals.length !== landmarks.length)
    throw new Error(
      `The file has ${String(landmarks.length)} landmarks but ${String(goals.length)} ${field}.`,
    );
  const byName = new Map(goals.map((goal) => [goal.name, goal]));
  const named = landmarks.map(({ name }) => (name === null ? undefined : byName.get(name)));
  const partners = !named.includes(undefined) && new Set(named).size === goals.length ? named : goals;
  return landmarks.map((landmark, index) => ({
    ...landmark,
    displacement: addScaled(partners[index]?.rest ?? STILL, landmark.rest, field === 'targets' ? -1 : 0),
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
  if (typeof request.mesh === 'string' && /^[0-9a-f]{64}$/.test(request.mesh) && request.mesh !== model.id)
    throw new Error(
      `These landmarks were saved for another mesh than ${model.fileName}. Open that mesh first or, ` +
        'if both have the same vertices in the same order, delete "mesh" from the file.',
    );
  const located = readList(request, 'landmarks', model);
  checkFields(request, REQUEST_FIELDS, 'The file');
  const far = located.filter(
    ({ place, rest }) =>
      'position' in place && distance(rest, nearestOnMesh(rest)) > FAR_FROM_SURFACE * model.size,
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
