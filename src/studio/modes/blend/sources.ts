// Turning meshes into sources and bases.
import { runJob } from '../../core/api';
import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { hasFaces } from '../../core/opening';
import type { Expression, Mix, Source } from './mix';

export const SAMPLE_BASE = 'head.obj';
export const SAMPLE_EXPRESSIONS = ['smile.obj', 'blink.obj', 'jaw_open.obj', 'brows_up.obj', 'pucker.obj'];

/** From the clock, so that no new key meets one in the work that was kept. */
let nextKey = Date.now();

/** The API sprays on a source as it is posed, with the base's faces if it has none. This stores that very surface. */
async function canvasOf(shell: Shell, base: Model, { mesh, shape }: Expression): Promise<Model> {
  if (shape === undefined && hasFaces(mesh)) return mesh;
  const fields = {
    mesh: hasFaces(mesh) ? mesh : base,
    sources: [{ mesh, shape }],
    precision: 17,
    normals: 'drop',
  };
  const posed = await runJob({ operation: 'blend', fields }, 'obj');
  return shell.openMesh(new File([posed.body], `${shape ?? mesh.name}.obj`));
}

export async function createSource(shell: Shell, base: Model, expression: Expression): Promise<Source> {
  const { mesh, shape } = expression;
  const canvas = await canvasOf(shell, base, expression);
  return {
    mesh,
    shape,
    canvas,
    key: nextKey++,
    name: shape ?? mesh.name,
    strength: 1,
    isPainted: false,
    strokes: [],
  };
}

export function sameNumbers(a: Float32Array | Uint32Array, b: Float32Array | Uint32Array): boolean {
  return a.length === b.length && a.every((value, i) => value === b[i]);
}

/** The sources that still make sense on another base, with their paint. */
export async function sourcesFor(shell: Shell, base: Model, mix: Mix): Promise<Source[]> {
  const kept: Source[] = [];
  for (const source of mix.sources) {
    const isBaseShape = source.shape !== undefined && source.mesh.id === mix.base?.id;
    const mesh = isBaseShape ? base : source.mesh;
    const fits = isBaseShape ? base.shapes.some(({ name }) => name === source.shape) : mesh.id !== base.id;
    if (!fits || source.mesh.vertexCount !== base.vertexCount) continue;
    const canvas = await canvasOf(shell, base, { mesh, shape: source.shape });
    const keepsPaint = sameNumbers(canvas.triangles, source.canvas.triangles);
    kept.push({ ...source, mesh, canvas, ...(!keepsPaint && { isPainted: false, strokes: [] }) });
  }
  return kept;
}

export function explainMisfit(misfit: Model, others: number, base: Model): string {
  const count = (model: Model): string => model.vertexCount.toLocaleString('en');
  const also = others ? ` The same goes for ${String(others)} more.` : '';
  return (
    `${misfit.fileName} was not added: it has ${count(misfit)} vertices, and the base ${base.fileName} has ` +
    `${count(base)}.${also} An expression must be the same mesh in another pose. ` +
    'To copy one from a different mesh, use Transfer.'
  );
}
