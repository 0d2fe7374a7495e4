// Saved weights are a request for POST /v1/blend that cites each mesh as "@its file name". Its `extras`, which the
// API ignores, have what a request cannot say: each file's SHA-256, and the strokes of sources that apply everywhere.
import { fetchStored, runJob } from '../../core/api';
import { type Fields, isFields, isMeshId, refuseOtherFields } from '../../core/json';
import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import {
  blendFields,
  sourceNamer,
  withSource,
  type Combine,
  type Mix,
  type Source,
  type Stroke,
} from './mix';
import { createSource, SAMPLE_BASE, SAMPLE_EXPRESSIONS } from './sources';

/** A mesh that a file asks for. Older files and typed ones give only a name or only an id. */
interface Wanted {
  name: string;
  id?: string;
}

function modelsOf(mix: Mix): Model[] {
  return [...(mix.base ? [mix.base] : []), ...mix.sources.map((source) => source.mesh)];
}

export function saveRecipe(mix: Mix): unknown {
  const models = modelsOf(mix);
  const cite = ({ id, fileName }: Model): string =>
    models.some((other) => other.fileName === fileName && other.id !== id) ? id : `@${fileName}`;
  const extras = {
    files: Object.fromEntries(models.map((model) => [cite(model), { name: model.fileName, id: model.id }])),
    unused_strokes: mix.sources.map(({ isPainted, strokes }) => (isPainted ? [] : strokes)),
  };
  return { ...blendFields(mix, cite), extras };
}

function wantedBy(citation: unknown, files: unknown): Wanted {
  if (typeof citation !== 'string')
    throw new Error('Each mesh in the file must be cited as "@file name" or by id.');
  const { name, id } = isFields(files) && isFields(files[citation]) ? files[citation] : {};
  if (typeof name === 'string' && isMeshId(id)) return { name, id };
  const given = citation.replace(/^@/, '');
  return isMeshId(citation) ? { name: `${given.slice(0, 12)}…`, id: citation } : { name: given };
}

/** Looks among the meshes at hand, then the samples, then in the server's store. With an id, only content counts. */
async function findModel(
  shell: Shell,
  atHand: readonly Model[],
  { name, id }: Wanted,
): Promise<Model | null> {
  const fits = (model: Model): boolean => (id ? model.id === id : model.fileName === name);
  const open = atHand.find((model) => fits(model) && !model.isSample) ?? atHand.find(fits);
  if (open) return open;
  const sample = [SAMPLE_BASE, ...SAMPLE_EXPRESSIONS].includes(name) ? await shell.openSample(name) : null;
  if (sample && fits(sample)) return sample;
  const stored = id ? await fetchStored(id, name) : null;
  return stored && shell.openMesh(stored);
}

async function findModels(
  shell: Shell,
  atHand: readonly Model[],
  citations: unknown[],
  files: unknown,
): Promise<Map<unknown, Model>> {
  const found = new Map<unknown, Model>();
  const [missing, guessed]: string[][] = [[], []];
  for (const citation of new Set(citations)) {
    const wanted = wantedBy(citation, files);
    const model = await findModel(shell, atHand, wanted);
    const isTaken = !wanted.id && model?.isSample;
    // A name alone stands for a sample only while the samples are what is open.
    if (!model || (isTaken && !atHand[0]?.isSample)) missing.push(wanted.name);
    else found.set(citation, model);
    if (isTaken) guessed.push(wanted.name);
  }
  if (missing.length > 0)
    throw new Error(
      `These weights were painted with ${missing.join(', ')}. Drop those very files together with this one.`,
    );
  if (guessed.length > 0)
    shell.notify(
      `This file gives only names, so these are the samples: ${guessed.join(', ')}. If you painted your own, drop them together with it.`,
    );
  return found;
}

function readPaint(weights: unknown, unused: unknown): Pick<Source, 'isPainted' | 'strokes'> {
  if (weights === undefined)
    return { isPainted: false, strokes: Array.isArray(unused) ? (unused as Stroke[]) : [] };
  if (!isFields(weights) || !Array.isArray(weights.strokes))
    throw new Error('The studio can only load weights that are sprayed on, as {"strokes": […]}.');
  return { isPainted: true, strokes: weights.strokes as Stroke[] };
}

function readEntry(
  entry: unknown,
  index: number,
): { mesh: unknown; shape?: string; strength: number; weights: unknown } {
  const where = `Expression ${index + 1}`;
  if (!isFields(entry) || (entry.mesh === undefined && entry.shape === undefined))
    throw new Error(`${where} needs a mesh or a shape.`);
  refuseOtherFields(entry, ['mesh', 'shape', 'strength', 'weights'], where);
  const { mesh, shape, strength = 1, weights } = entry;
  if (typeof strength !== 'number' || !(shape === undefined || typeof shape === 'string'))
    throw new Error(`${where} must have a number as its strength, and a name as its shape.`);
  return { mesh, shape, strength, weights };
}

async function readMix(shell: Shell, mix: Mix, opened: readonly Model[], recipe: unknown): Promise<Mix> {
  if (!isFields(recipe) || !Array.isArray(recipe.sources))
    throw new Error('This file holds no blend weights: it has no list of "sources".');
  refuseOtherFields(recipe, ['mesh', 'sources', 'combine', 'extras'], 'The file');
  const { files, unused_strokes: unused } = isFields(recipe.extras) ? recipe.extras : ({} as Fields);
  const entries = recipe.sources.map(readEntry);
  const baseCitation = recipe.mesh ?? mix.base?.id;
  const citations = entries.map(({ mesh }) => mesh ?? baseCitation);
  const models = await findModels(shell, [...modelsOf(mix), ...opened], [baseCitation, ...citations], files);

  const base = await shell.study(models.get(baseCitation) as Model);
  const sources: Source[] = [];
  for (const [index, { shape, strength, weights }] of entries.entries()) {
    const source = await createSource(shell, base, { mesh: models.get(citations[index]) as Model, shape });
    sources.push({ ...source, strength, ...readPaint(weights, Array.isArray(unused) && unused[index]) });
  }
  return { base, sources, combine: (recipe.combine ?? 'average') as Combine };
}

/** Takes a saved request, or bare strokes for the selected source. `opened` are the meshes that were given last. */
export async function loadRecipe(
  shell: Shell,
  mix: Mix,
  selected: Source | undefined,
  opened: readonly Model[],
  recipe: unknown,
): Promise<Mix> {
  const loaded =
    isFields(recipe) && 'strokes' in recipe && selected
      ? withSource(mix, selected.key, readPaint(recipe, null))
      : await readMix(shell, mix, opened, recipe);
  // The API is the judge of `combine` and of the strokes, unused ones too.
  const sources = loaded.sources.map((source) => ({ ...source, isPainted: source.strokes.length > 0 }));
  const fields = blendFields({ ...loaded, sources });
  if (sources.length > 0) await runJob({ operation: 'blend', fields, nameOf: sourceNamer(sources) }, 'f32');
  return loaded;
}
