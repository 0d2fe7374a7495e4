// Telling landmarks from a take, and reading the landmarks.
import { ApiError } from '../../core/api';
import { type Fields, isFields, isMeshId, readJsonFile, refuseOtherFields } from '../../core/json';
import { namedAsFound, readLandmarkFile, readPoints, type Surface } from '../../core/locations';
import type { Shell } from '../../core/mode';
import type { NamedSpot } from '../../core/model';
import { EXISTING, METRES_IN, type RigState, settingsOf, type Unit } from './state';

export function savedRequest(state: RigState): Fields {
  return { mesh: state.model.id, ...settingsOf(state) };
}

function readNamed(list: unknown, surface: Surface, shell: Shell): NamedSpot[] {
  const { landmarks } = surface.model;
  const points = namedAsFound(readPoints(list, surface, 'landmarks'), surface.model);
  const isKnown = (name: string): boolean =>
    landmarks.length === 0 || landmarks.some((found) => found.name === name);
  const known = points.flatMap(({ name, spot }) => (name !== null && isKnown(name) ? { name, spot } : []));
  if (known.length === 0 && points.length > 0)
    throw new Error(
      'Rig takes 68 landmarks in iBUG order, or any number with names such as "eye_outer_left".',
    );
  if (known.length < points.length)
    shell.notify(
      `${points.length - known.length} of the points are not among the 68 that a rig uses, and were left out.`,
    );
  return known;
}

function oneOf<T extends string>(request: Fields, field: string, allowed: readonly T[]): T | undefined {
  const value = request[field];
  if (value !== undefined && !allowed.includes(value as T))
    throw new Error(`"${field}" must be one of ${allowed.join(', ')}.`);
  return value as T | undefined;
}

/** What a saved request or a landmark file changes. */
export async function readLandmarks(shell: Shell, file: File, surface: Surface): Promise<Partial<RigState>> {
  const { model } = surface;
  const request = await readJsonFile(file);
  if (!isFields(request) || !isMeshId(request.mesh))
    return { points: readNamed(await readLandmarkFile(shell, file, model), surface, shell) };
  if (request.mesh !== model.id)
    throw new Error(`These landmarks were saved for another mesh than ${model.fileName}.`);
  refuseOtherFields(request, ['mesh', 'landmarks', 'mouth', 'existing', 'units'], 'The file');
  const units = oneOf(request, 'units', Object.keys(METRES_IN) as Unit[]);
  return {
    points: readNamed(request.landmarks ?? [], surface, shell),
    mouth: oneOf(request, 'mouth', ['auto', 'keep']) ?? 'auto',
    existing: oneOf(request, 'existing', EXISTING) ?? 'keep',
    ...(units && { units }),
  };
}

/** Both can be tables or JSON, so a file is what the server can read it as. If neither, both causes are given. */
export async function asTakeOrLandmarks(
  asTake: () => Promise<void>,
  asLandmarks: () => Promise<void>,
): Promise<void> {
  try {
    await asTake();
  } catch (notTake) {
    if (!(notTake instanceof ApiError) || notTake.isPassing) throw notTake;
    await asLandmarks().catch((cause: unknown) => {
      if (!(cause instanceof ApiError) || cause.isPassing) throw cause;
      throw new Error(`As a take: ${notTake.detail}. As landmarks: ${cause.detail}.`, { cause });
    });
  }
}
