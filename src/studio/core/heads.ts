// What a mesh that is shown as a head needs besides its geometry: its face and its materials.
import { ApiError, type Job, jsonOf, runJob } from './api';
import { showable } from './companions';
import { type FaceFrame, frameOfFace } from './frame';
import { readLooks } from './looks';
import { type Model, type NamedSpot, spotPosition, triangleSpot } from './model';
import type { Vec3 } from './vector';

export interface FoundLandmark {
  name: string;
  triangle: number;
  barycentric: Vec3;
}

/** Its place among the 68. */
const CHIN = 8;

const studies = new WeakMap<Model, Promise<Model>>();

export function spotsOf(model: Model, found: readonly FoundLandmark[]): NamedSpot[] {
  return found.map(({ name, triangle, barycentric }) => ({
    name,
    spot: triangleSpot(model, triangle, barycentric),
  }));
}

async function findFace(model: Model): Promise<void> {
  if (model.triangles.length === 0) return;
  try {
    const reply = await runJob({ operation: 'landmarks', fields: { mesh: model } });
    const { frame, landmarks } = jsonOf(reply) as { frame: FaceFrame; landmarks: FoundLandmark[] };
    model.landmarks = spotsOf(model, landmarks);
    model.frame = frameOfFace(frame, spotPosition(model, model.landmarks[CHIN].spot));
  } catch (error) {
    // A mesh with no face keeps the frame of its bounds.
    if (!(error instanceof ApiError && error.status === 422)) throw error;
  }
}

/** The result of a job on a model, as a GLB with all the textures that can be shown. */
export async function texturedGlb(job: Job, { companions }: Model): Promise<Blob> {
  return new Blob([(await runJob(job, 'glb', await Promise.all(companions.map(showable)))).body]);
}

async function asGlb(model: Model): Promise<Blob | null> {
  if (model.format === 'glb' || model.format === 'vrm') return model.file;
  if (!['gltf', 'fbx'].includes(model.format) && model.companions.length === 0) return null;
  const fields = { mesh: model, sources: [{ mesh: model }], normals: 'drop' };
  return texturedGlb({ operation: 'blend', fields }, model);
}

async function findLooks(model: Model): Promise<void> {
  const glb = await asGlb(model);
  // The server checks a file's geometry and passes its materials through. Where those are malformed, clay will do.
  model.looks = glb && (await readLooks(glb, model).catch(() => null));
}

/** OBJ and FBX files mostly keep theirs in other files. */
export function mayLackTextures({ format, uvs, materialRuns, looks }: Model): boolean {
  const hasNone = !looks?.materials.some(({ image }) => image);
  return hasNone && ['obj', 'fbx'].includes(format) && uvs !== null && materialRuns.length > 0;
}

export function isStudied(model: Model): boolean {
  return studies.has(model);
}

/** Gives the model its frame, landmarks and looks, once. Expressions need none: they are shown as their head is. */
export function study(model: Model): Promise<Model> {
  const work = studies.get(model) ?? Promise.all([findFace(model), findLooks(model)]).then(() => model);
  studies.set(model, work);
  work.catch(() => studies.delete(model));
  return work;
}
