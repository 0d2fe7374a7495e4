import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { asGuesses } from './pairs';
import { readPairs } from './pairs-file';
import { expressionsIn, type State } from './state';

const HEADS = ['head', 'other_head'];
const EXPRESSIONS = ['smile', 'jaw_open', 'blink', 'brows_up', 'pucker'];

/** The sample heads, with the landmarks that they were made with. */
export async function openSamples(shell: Shell): Promise<State> {
  const [[source, target], posed, lists] = await Promise.all([
    Promise.all(HEADS.map(async (name) => shell.study(await shell.openSample(`${name}.obj`)))),
    Promise.all(EXPRESSIONS.map((name) => shell.openSample(`${name}.obj`))),
    Promise.all(HEADS.map((name) => shell.sampleJson(`${name}.landmarks.json`))),
  ]);
  const pairs = readPairs(
    { source_landmarks: lists[0], landmarks: lists[1] },
    { source: { model: source }, target: { model: target } },
  );
  const expressions = posed.flatMap((mesh: Model) => expressionsIn(mesh));
  return {
    task: 'clone',
    heads: { source, target },
    expressions,
    pairs: asGuesses(pairs),
    current: null,
    adapt: 1,
  };
}
