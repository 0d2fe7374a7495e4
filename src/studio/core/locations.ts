// The API's locations, read from a file and checked against a mesh.
import { jsonOf, type Report, runJob } from './api';
import { type Fields, isFields } from './json';
import type { Shell } from './mode';
import { type Model, type Spot, triangleSpot, type Vec3, vertexSpot } from './model';

const BARYCENTRIC_TOLERANCE = 1e-3;
const MOST_POINTS = 1000;

/** The API's object forms of a location. */
export type Place =
  | { readonly vertex: number }
  | { readonly position: Vec3 }
  | { readonly triangle: number; readonly barycentric: Vec3 };

export interface Location {
  readonly name: string | null;
  readonly place: Place;
  /** Its object form, which may hold a motion too. */
  readonly fields: Fields;
}

export function readPoint(value: unknown, where: string): Vec3 {
  if (!Array.isArray(value) || value.length !== 3 || !value.every(Number.isFinite))
    throw new Error(`${where} must be three numbers.`);
  return value as [number, number, number];
}

function readIndex(value: unknown, count: number, noun: string, model: Model, where: string): number {
  if (typeof value !== 'number' || !Number.isInteger(value) || value < 0)
    throw new Error(`${where} must give its ${noun} as a whole number from 0.`);
  if (value >= count)
    throw new Error(
      `These landmarks are for another mesh: ${where} is on ${noun} ${value}, and ${model.fileName} has only ${count}.`,
    );
  return value;
}

function readPlace(fields: Fields, model: Model, where: string): Place {
  if (['vertex', 'position', 'triangle'].filter((key) => key in fields).length !== 1)
    throw new Error(`${where} needs exactly one of "vertex", "position" and "triangle".`);
  if ('vertex' in fields)
    return { vertex: readIndex(fields.vertex, model.vertexCount, 'vertex', model, where) };
  if ('position' in fields) return { position: readPoint(fields.position, `The position of ${where}`) };
  const triangle = readIndex(fields.triangle, model.triangles.length / 3, 'triangle', model, where);
  const barycentric = readPoint(fields.barycentric, `"barycentric" of ${where}`);
  const excess = barycentric[0] + barycentric[1] + barycentric[2] - 1;
  if (Math.min(...barycentric) < -BARYCENTRIC_TOLERANCE || Math.abs(excess) > BARYCENTRIC_TOLERANCE)
    throw new Error(`"barycentric" of ${where} must be three shares that add up to 1.`);
  return { triangle, barycentric };
}

function readLocation(value: unknown, model: Model, where: string): Location {
  const fields: Fields = isFields(value)
    ? value
    : Array.isArray(value)
      ? { position: value }
      : { vertex: value };
  const { name = '' } = fields;
  if (typeof name !== 'string') throw new Error(`The name of ${where} must be text.`);
  return { name: name || null, place: readPlace(fields, model, where), fields };
}

export function readLocations(list: unknown, model: Model, field: string, most: number): Location[] {
  if (!Array.isArray(list))
    throw new Error(`The file has no list named "${field}", such as {"${field}": [12, 40]}.`);
  if (list.length > most) throw new Error(`The file has ${list.length} ${field}, and the limit is ${most}.`);
  return list.map((value, index) => readLocation(value, model, pointName(field, index)));
}

/** An item of a file's list, counted from 1 as the page counts. */
export function pointName(field: string, index: number): string {
  return `point ${index + 1}${field === 'landmarks' ? '' : ` of "${field}"`}`;
}

/** Has the server read a landmark file of any kind, and gives the list in the API's JSON form. */
export async function readLandmarkFile(shell: Shell, file: File, model: Model): Promise<Fields[]> {
  const fields = { mesh: model, landmarks: file, find: false };
  const reply = jsonOf(await runJob({ operation: 'landmarks', fields })) as {
    landmarks: Fields[];
    report: Report;
  };
  shell.showFileWarnings(reply.report.warnings, file.name);
  return reply.landmarks.map(({ position, ...others }) =>
    'vertex' in others || 'triangle' in others ? others : { position, ...others },
  );
}

/** A head that points are read onto. */
export interface Surface {
  model: Model;
  /** Not needed for a list that has no bare positions. */
  nearestSpot?(position: Vec3): Spot;
}

export interface Point {
  name: string | null;
  spot: Spot;
}

function spotAt(place: Place, surface: Surface): Spot | null {
  if ('vertex' in place) return vertexSpot(surface.model, place.vertex);
  if ('position' in place) return surface.nearestSpot?.(place.position) ?? null;
  return triangleSpot(surface.model, place.triangle, place.barycentric);
}

/** A list of locations as spots on the surface, with no name twice. */
export function readPoints(list: unknown, surface: Surface, field: string): Point[] {
  const names = new Set<string | null>();
  return readLocations(list, surface.model, field, MOST_POINTS).map(({ name, place }, index) => {
    const spot = spotAt(place, surface);
    if (!spot)
      throw new Error(`No face of ${surface.model.fileName} has the vertex of ${pointName(field, index)}.`);
    if (name !== null && names.has(name)) throw new Error(`The file has two points named "${name}".`);
    names.add(name);
    return { name, spot };
  });
}

/** A list of 68 points with no names is in the usual iBUG order, as the found ones are. */
export function namedAsFound(points: readonly Point[], { landmarks }: Model): readonly Point[] {
  const isStandard = points.length === landmarks.length && points.every(({ name }) => name === null);
  return isStandard ? points.map(({ spot }, index) => ({ name: landmarks[index].name, spot })) : points;
}

export function placeOf({ triangle, barycentric, vertex }: Spot): Place {
  return barycentric.includes(1) ? { vertex } : { triangle, barycentric };
}

/** The partner of each of `first`, as the API pairs two lists of one length: by name if they match, else by order. */
export function partnersOf<T extends Pick<Location, 'name'>>(
  first: readonly Pick<Location, 'name'>[],
  second: readonly T[],
): readonly T[] {
  const byName = new Map(second.map((each) => [each.name, each]));
  const named = first.flatMap(({ name }) => (name === null ? [] : (byName.get(name) ?? [])));
  return new Set(named).size === second.length ? named : second;
}
