import type { Shell } from '../../core/mode';
import { NO_PAIRS } from './pairs';
import { expressionsIn, type State } from './state';

const EXPRESSIONS = ['smile', 'jaw_open', 'blink', 'brows_up', 'pucker'];

/** The sample heads, and their landmarks as the API's fields. */
export async function openSamples(shell: Shell): Promise<{ state: State; landmarks: unknown }> {
  const [meshes, lists] = await Promise.all([
    Promise.all(['head', 'other_head', ...EXPRESSIONS].map((name) => shell.openSample(`${name}.obj`))),
    Promise.all(['head', 'other_head'].map((name) => shell.sampleJson(`${name}.landmarks.json`))),
  ]);
  const [source, target, ...posed] = meshes;
  const expressions = posed.flatMap(expressionsIn);
  return {
    state: { heads: { source, target }, expressions, pairs: NO_PAIRS, current: null, adapt: 1 },
    landmarks: { source_landmarks: lists[0], landmarks: lists[1] },
  };
}
