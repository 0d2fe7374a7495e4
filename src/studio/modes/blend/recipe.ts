// Saved weights are a request for POST /v1/blend that cites each mesh as "@its file name".
import { runJob } from '../../core/api';
import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { blendFields, withSource, type Combine, type Mix, type Source, type Stroke } from './mix';
import { createSource, SAMPLE_BASE, SAMPLE_EXPRESSIONS } from './sources';

type Members = Record<string, unknown>;

function isObject(value: unknown): value is Members {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function modelsOf(mix: Mix): Model[] {
  return [...(mix.base ? [mix.base] : []), ...mix.sources.map((source) => source.mesh)];
}

export function saveRecipe(mix: Mix): unknown {
  const models = modelsOf(mix);
  return blendFields(mix, ({ id, fileName }) =>
    models.some((other) => other.fileName === fileName && other.id !== id) ? id : `@${fileName}`,
  );
}

function refuseOtherMembers(object: Members, known: readonly string[]): void {
  const other = Object.keys(object).find((name) => !known.includes(name));
  if (other !== undefined)
    throw new Error(`The studio has no control for “${other}”, so the file was not loaded.`);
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
  if (!isObject(weights) || !Array.isArray(weights.strokes))
    throw new Error('The studio can only load weights that are sprayed on, as {"strokes": […]}.');
  return { isPainted: true, strokes: weights.strokes as Stroke[] };
}

async function readSource(shell: Shell, mix: Mix, base: Model, entry: unknown): Promise<Source> {
  if (!isObject(entry) || (entry.mesh === undefined && entry.shape === undefined))
    throw new Error('Each source in the file needs a mesh or a shape.');
  refuseOtherMembers(entry, ['mesh', 'shape', 'strength', 'weights']);
  const { shape, strength = 1 } = entry;
  if (typeof strength !== 'number' || !(shape === undefined || typeof shape === 'string'))
    throw new Error('A source’s strength must be a number, and its shape a name.');
  const mesh = entry.mesh === undefined ? base : await findModel(shell, mix, entry.mesh);
  return { ...(await createSource(shell, base, { mesh, shape })), strength, ...readPaint(entry.weights) };
}

async function readMix(shell: Shell, mix: Mix, selected: Source | undefined, recipe: unknown): Promise<Mix> {
  if (isObject(recipe) && 'strokes' in recipe && selected)
    return withSource(mix, selected.key, readPaint(recipe));
  if (!isObject(recipe) || !Array.isArray(recipe.sources))
    throw new Error('This file holds no blend weights: it has no list of "sources".');
  refuseOtherMembers(recipe, ['mesh', 'sources', 'combine']);
  const base = await findModel(shell, mix, recipe.mesh ?? mix.base?.id);
  const sources: Source[] = [];
  for (const entry of recipe.sources) sources.push(await readSource(shell, mix, base, entry));
  return { base, sources, combine: (recipe.combine ?? 'average') as Combine };
}

export async function readJson(file: File): Promise<unknown> {
  const text = await file.text();
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw new Error('This is not JSON. Load a file that Blend has saved.', { cause });
  }
}

export function isJsonMesh(content: unknown): boolean {
  return isObject(content) && 'vertices' in content;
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
