import type { FileKind } from '../core/mode';
import { el } from './controls';

const MESH_ENDINGS = '.obj,.glb,.gltf,.vrm,.ply,.stl,.json';

/** Landmarks or weights, also in the forms that only the API reads, so that the refusal can say so. */
export function isDataFile({ name }: File): boolean {
  return /\.(json|csv|tsv|txt|pp|fcsv)$/i.test(name);
}

/** The materials and textures that lie beside an OBJ, and get dropped with it. */
export function isLookFile({ name }: File): boolean {
  return /\.(mtl|png|jpe?g|tga|tiff?|webp)$/i.test(name);
}

export function chooseFiles(kind: FileKind): Promise<File[]> {
  const accept = kind === 'data' ? '.json' : MESH_ENDINGS;
  const input = Object.assign(el('input'), { type: 'file', accept, multiple: kind === 'meshes' });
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
