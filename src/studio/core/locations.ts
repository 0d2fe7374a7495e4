// The API's locations, read from a file and checked against a mesh.
import { type Fields, isFields } from './json';
import type { Model, Vec3 } from './model';

const BARYCENTRIC_TOLERANCE = 1e-3;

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
  if ('position' in fields) return { position: readPoint(fields.position, `${where}.position`) };
  const triangle = readIndex(fields.triangle, model.triangles.length / 3, 'triangle', model, where);
  const barycentric = readPoint(fields.barycentric, `${where}.barycentric`);
  const excess = barycentric[0] + barycentric[1] + barycentric[2] - 1;
  if (Math.min(...barycentric) < -BARYCENTRIC_TOLERANCE || Math.abs(excess) > BARYCENTRIC_TOLERANCE)
    throw new Error(`${where}.barycentric must be three shares that add up to 1.`);
  return { triangle, barycentric };
}

function readLocation(value: unknown, model: Model, where: string): Location {
  const fields: Fields = isFields(value)
    ? value
    : Array.isArray(value)
      ? { position: value }
      : { vertex: value };
  const { name = '' } = fields;
  if (typeof name !== 'string') throw new Error(`${where}.name must be text.`);
  return { name: name || null, place: readPlace(fields, model, where), fields };
}

export function readLocations(list: unknown, model: Model, field: string, most: number): Location[] {
  if (!Array.isArray(list))
    throw new Error(`The file has no list named "${field}", such as {"${field}": [12, 40]}.`);
  if (list.length > most) throw new Error(`The file has ${list.length} ${field}, and the limit is ${most}.`);
  return list.map((value, index) => readLocation(value, model, `${field}[${index}]`));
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
