// Saved weights are a request for POST /v1/blend that cites each mesh as "@its file name".
import { runJob } from '../../core/api';
import { isFields, refuseOtherFields } from '../../core/json';
import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { blendFields, withSource, type Combine, type Mix, type Source, type Stroke } from './mix';
import { createSource, SAMPLE_BASE, SAMPLE_EXPRESSIONS } from './sources';

function modelsOf(mix: Mix): Model[] {
  return [...(mix.base ? [mix.base] : []), ...mix.sources.map((source) => source.mesh)];
}

export function saveRecipe(mix: Mix): unknown {
  const models = modelsOf(mix);
  return blendFields(mix, ({ id, fileName }) =>
    models.some((other) => other.fileName === fileName && other.id !== id) ? id : `@${fileName}`,
  );
}

async function findModel(shell: Shell, mix: Mix, citation: unknown): Promise<Model> {
  if (typeof citation !== 'string')
    throw new Error('Each mesh in the file must be cited as "@file name" or by id.');
  const name = citation.replace(/^@/, '');
  const open = modelsOf(mix).find((model) => model.id === citation || model.fileName === name);
  if (open) return open;
  if (mix.base?.isSample && [SAMPLE_BASE, ...SAMPLE_EXPRESSIONS].includes(name))
    return shell.openSample(name);
  throw new Error(`These weights need ${name}. Open that mesh first, then load them again.`);
}

function readPaint(weights: unknown): Pick<Source, 'isPainted' | 'strokes'> {
  if (weights === undefined) return { isPainted: false, strokes: [] };
  if (!isFields(weights) || !Array.isArray(weights.strokes))
    throw new Error('The studio can only load weights that are sprayed on, as {"strokes": […]}.');
  return { isPainted: true, strokes: weights.strokes as Stroke[] };
}

async function readSource(shell: Shell, mix: Mix, base: Model, entry: unknown): Promise<Source> {
  if (!isFields(entry) || (entry.mesh === undefined && entry.shape === undefined))
    throw new Error('Each source in the file needs a mesh or a shape.');
  refuseOtherFields(entry, ['mesh', 'shape', 'strength', 'weights'], 'A source');
  const { shape, strength = 1 } = entry;
  if (typeof strength !== 'number' || !(shape === undefined || typeof shape === 'string'))
    throw new Error('A source’s strength must be a number, and its shape a name.');
  const mesh = entry.mesh === undefined ? base : await findModel(shell, mix, entry.mesh);
  return { ...(await createSource(shell, base, { mesh, shape })), strength, ...readPaint(entry.weights) };
}

async function readMix(shell: Shell, mix: Mix, selected: Source | undefined, recipe: unknown): Promise<Mix> {
  if (isFields(recipe) && 'strokes' in recipe && selected)
    return withSource(mix, selected.key, readPaint(recipe));
  if (!isFields(recipe) || !Array.isArray(recipe.sources))
    throw new Error('This file holds no blend weights: it has no list of "sources".');
  refuseOtherFields(recipe, ['mesh', 'sources', 'combine'], 'The file');
  const base = await findModel(shell, mix, recipe.mesh ?? mix.base?.id);
  const sources: Source[] = [];
  for (const entry of recipe.sources) sources.push(await readSource(shell, mix, base, entry));
  return { base, sources, combine: (recipe.combine ?? 'average') as Combine };
}

/** Takes a saved request, or bare strokes for the selected source. */
export async function loadRecipe(
  shell: Shell,
  mix: Mix,
  selected: Source | undefined,
  recipe: unknown,
): Promise<Mix> {
  const loaded = await readMix(shell, mix, selected, recipe);
  // The API is the judge of the strokes and of `combine`.
  if (loaded.sources.length) await runJob({ operation: 'blend', fields: blendFields(loaded) }, 'f32');
  return loaded;
}
