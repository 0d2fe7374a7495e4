// The files that a mesh links to, and that get dropped with it: materials, textures and a glTF's buffers.
import { TGALoader } from 'three/addons/loaders/TGALoader.js';
import { runJob } from './api';
import type { Upload } from './model';

export function isCompanion({ name }: File): boolean {
  return /\.(mtl|bin|png|jpe?g|tga|tiff?|webp|bmp|dds|ktx2)$/i.test(name);
}

/** Only files whose names occur in the text are sent. */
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

/** Game characters often have TGA textures, which neither glTF nor a browser takes. Such a one gets a PNG's content. */
export async function showable(file: File): Promise<File> {
  if (!/\.tga$/i.test(file.name)) return file;
  try {
    const { data, width = 0, height = 0 } = new TGALoader().parse(await file.arrayBuffer());
    const canvas = new OffscreenCanvas(width, height);
    canvas
      .getContext('2d')
      ?.putImageData(new ImageData(Uint8ClampedArray.from(data as Uint8Array), width, height), 0, 0);
    return new File([await canvas.convertToBlob()], file.name);
  } catch {
    // The server leaves out what it cannot read, and the material keeps its plain colour.
    return file;
  }
}
