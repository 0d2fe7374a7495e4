// Opening several meshes at once, and telling which of them is the head at rest.
import type { Shell } from './mode';
import type { Model } from './model';
import { isCancellation } from './transport';

const NEUTRAL_NAME = /neutral|(^|[^a-z])(base|basis|rest)([^a-z]|$)/i;

/** Uploads files in name order. One that fails does not lose the others; the shell says why it failed. */
export function uploadAll(shell: Shell, files: readonly File[]): Promise<Model[]> {
  const sorted = files.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  async function upload(report?: (share: number) => void): Promise<Model[]> {
    const models: Model[] = [];
    for (const [index, file] of sorted.entries()) {
      report?.(index / files.length);
      const model = await shell.openMesh(file).catch((error: unknown) => {
        if (isCancellation(error)) throw error;
      });
      if (model) models.push(model);
    }
    return models;
  }
  // One bar for all of them, as each file may be too quick for its own to appear.
  return files.length > 1 ? shell.busy(`Opening ${files.length} files`, upload) : upload();
}

export function hasFaces(model: Model): boolean {
  return model.triangles.length > 0;
}

/** The one head whose name says that it is at rest, if there is just one. */
export function namedNeutral(models: readonly Model[]): Model | undefined {
  const named = models.filter((model) => hasFaces(model) && NEUTRAL_NAME.test(model.name));
  return named.length === 1 ? named[0] : undefined;
}

/** The best guess at the head at rest, for when one of these has to be it. */
export function likelyNeutral(models: readonly Model[]): Model | undefined {
  const heads = models.filter(hasFaces);
  return (
    heads.find(({ name }) => NEUTRAL_NAME.test(name)) ??
    heads.find(({ name, shapes }) => shapes.length > 0 || /head|face/i.test(name)) ??
    heads[0]
  );
}
