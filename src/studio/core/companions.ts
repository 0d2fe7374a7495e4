// The files that a mesh links to, and that get dropped with it: materials, textures and a glTF's buffers.
import { runJob } from './api';
import type { Upload } from './model';

export function isCompanion({ name }: File): boolean {
  return /\.(mtl|bin|png|jpe?g|tga|tiff?|webp|bmp|dds|ktx2)$/i.test(name);
}

/** The server refuses a part that nothing cites, so only files whose names occur in the text are sent. */
async function namedIn(file: File, offered: readonly File[]): Promise<File[]> {
  const text = (await file.text()).toLowerCase();
  return offered.filter(({ name }) =>
    [name, encodeURI(name)].some((spelling) => text.includes(spelling.toLowerCase())),
  );
}

/** Picks a mesh's own among the files that came with it. */
export async function withCompanions(file: File, offered: readonly File[]): Promise<Upload> {
  if (offered.length === 0) return { file, companions: [], isSample: false };
  const linked = await namedIn(file, offered);

  // A stored glTF must hold its buffers, so the server packs it first, by a blend that moves nothing.
  if (/\.(gltf|glb)$/i.test(file.name) && linked.length > 0) {
    const fields = { mesh: file, sources: [{ mesh: file }], normals: 'keep' };
    const packed = await runJob({ operation: 'blend', fields }, undefined, linked);
    return { file: new File([packed.body], file.name), companions: [], isSample: false };
  }
  const libraries = linked.filter(({ name }) => /\.mtl$/i.test(name));
  const textures = await Promise.all(libraries.map((library) => namedIn(library, offered)));
  return { file, companions: [...new Set([...linked, ...textures.flat()])], isSample: false };
}
