import type { FileKind } from '../core/mode';
import { el } from './controls';

const MESH_ENDINGS = '.obj,.glb,.gltf,.vrm,.fbx,.ply,.stl,.json,.mtl,.bin,.png,.jpg,.jpeg';
const DATA_ENDINGS = ['.json', '.csv', '.tsv', '.txt', '.pp', '.fcsv'];

/** Landmarks, weights or a take. */
export function isDataFile({ name }: File): boolean {
  return DATA_ENDINGS.some((ending) => name.toLowerCase().endsWith(ending));
}

/** Even one mesh may come with materials and textures. */
export function chooseFiles(kind: FileKind): Promise<File[]> {
  const accept = kind === 'data' ? DATA_ENDINGS.join() : MESH_ENDINGS;
  const input = Object.assign(el('input'), { type: 'file', accept, multiple: kind !== 'data' });
  return new Promise((resolve) => {
    input.onchange = input.oncancel = () => resolve([...(input.files ?? [])]);
    input.click();
  });
}

export function saveFile(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(el('a'), { href, download: name }).click();
  // The browser may still be asking where to save it.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function acceptDrops(onDrop: (files: File[], target: Element | null) => void): void {
  let depth = 0;
  function listen(
    type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
    handle: (event: DragEvent) => void,
  ): void {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      handle(event);
      document.body.classList.toggle('is-dropping', depth > 0);
    });
  }
  listen('dragenter', () => depth++);
  listen('dragover', () => (depth ||= 1));
  listen('dragleave', () => depth--);
  listen('drop', ({ dataTransfer, target }) => {
    depth = 0;
    onDrop([...(dataTransfer?.files ?? [])], target instanceof Element ? target : null);
  });
}
