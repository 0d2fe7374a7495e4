// The formats in which a result can be downloaded.
import type { Job } from '../core/api';
import { Model } from '../core/model';

const FOR_A_MESH = ['obj', 'glb', 'gltf', 'ply', 'stl', 'json'];
const FOR_SHAPES = ['glb', 'gltf', 'zip', 'json'];
/** Only a character that came in one of these can leave in it. */
const KEPT = ['vrm', 'fbx'];
const NAMES: Partial<Record<string, string>> = { gltf: 'glTF', zip: 'OBJ ZIP' };

export function meshOf(job: Job | null): Model | undefined {
  return job?.fields.mesh instanceof Model ? job.fields.mesh : undefined;
}

/** The first is the default: the format that the mesh came in, if that can hold the result. */
export function formatsOf(job: Job | null): readonly string[] {
  const own = meshOf(job)?.format ?? '';
  const all = !job || job.operation === 'rig' || job.operation === 'transfer' ? FOR_SHAPES : FOR_A_MESH;
  return all.includes(own) || KEPT.includes(own) ? [own, ...all.filter((other) => other !== own)] : all;
}

export function formatName(format: string): string {
  return NAMES[format] ?? format.toUpperCase();
}
