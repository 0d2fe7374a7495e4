// Blend: spray weights on source expressions, and see them mixed.
import { ApiError, previewPositions, type Reply } from '../../core/api';
import { History } from '../../core/history';
import { readJsonFile } from '../../core/json';
import type { Mode, Shell } from '../../core/mode';
import { citedIn, type Wording } from '../../core/wording';
import { el, section, segmented } from '../../ui/controls';
import { Viewport } from '../../viewport/viewport';
import './blend.css';
import { BRUSH_SHORTCUTS, createBrush } from './brush';
import { Easel } from './easel';
import { MeshPicker } from './mesh-picker';
import { activeSources, blendJob, type Combine, type Mix, type Source } from './mix';
import { loadRecipe, saveRecipe } from './recipe';
import { SourceList } from './source-list';
import { createSource, SAMPLE_BASE } from './sources';

const OPENING_SAMPLES = ['blink.obj', 'smile.obj'];

/** The source that an edit, an undo or a redo has added or painted. */
function touchedSource(before: Mix, after: Mix): Source | undefined {
  const strokes = new Map(before.sources.map((source) => [source.key, source.strokes]));
  return after.sources.find((source) => source.strokes !== strokes.get(source.key));
}

export function createBlendMode(shell: Shell): Mode<Mix> {
  let shown: Mix = { base: null, sources: [], combine: 'average' };
  let selected: Source | undefined;
  const history = new History(shown, show);
  const brush = createBrush(() => easel.showBrush());
  const easel = new Easel(shell, history, brush);
  const result = new Viewport('Mix');
  const picker = new MeshPicker(shell, history);
  const list = new SourceList(history, select);
  const combine = segmented<Combine>({
    label: 'Combine',
    options: [
      { value: 'average', label: 'Average' },
      { value: 'add', label: 'Add up' },
    ],
    value: shown.combine,
    onChange: (value) => history.commit({ ...history.state, combine: value }),
  });
  const mixes = shell.follow<{ reply: Reply; positions: Float32Array }>(
    'Blending',
    ({ reply, positions }) => {
      result.setPositions(positions);
      shell.showReply(reply);
      mark(reply.report.warnings);
    },
    (error) => {
      if (!(error instanceof ApiError) || error.isPassing) return;
      result.setPositions(null);
      mark([error]);
    },
  );
  result.linkCamera(easel.viewport);

  function mark(messages: readonly Partial<Wording>[]): void {
    const sent = activeSources(history.state);
    list.mark(citedIn(messages, 'sources').map((index) => sent[index]));
  }

  function select(key: number | undefined): void {
    const { sources } = history.state;
    selected =
      sources.find((source) => source.key === key) ?? sources.find((source) => source.key === selected?.key);
    selected ??= sources[0];
    list.show(selected?.key);
    easel.show(selected);
  }

  function show(mix: Mix): void {
    const before = shown;
    shown = mix;
    if (mix.base !== before.base) {
      mixes.clear();
      result.setModel(mix.base);
      if (mix.base) brush.fit(mix.base.frame);
    }
    select(touchedSource(before, mix)?.key);
    picker.show();
    combine.set(mix.combine);
    const job = blendJob(mix);
    if (job && mix !== before) mixes.request(() => previewPositions(job));
    shell.changed();
  }

  return {
    id: 'blend',
    title: 'Blend',
    panel: el(
      'div',
      'blend-panel',
      brush.element,
      el('section', 'section', picker.baseRow),
      section(
        'Expressions',
        picker.addRow,
        list.element,
        el('div', 'field combine', 'Overlaps', combine.element),
      ),
    ),
    stage: el('div', 'stage', easel.viewport.element, result.element),
    viewports: [easel.viewport, result],
    history,
    shortcuts: [...BRUSH_SHORTCUTS, { keys: '1 to 9', action: 'Select an expression' }],
    async opening() {
      const base = await shell.study(await shell.openSample(SAMPLE_BASE));
      const sources = await Promise.all(
        OPENING_SAMPLES.map(async (file) =>
          createSource(shell, base, { mesh: await shell.openSample(file) }),
        ),
      );
      return { base, sources, combine: 'average' };
    },
    job: () => blendJob(history.state),
    openMeshes: (files, target) => picker.open(files, target),
    save: () => saveRecipe(history.state),
    async load(file) {
      const recipe = await readJsonFile(file);
      if (recipe === undefined)
        throw new Error('Blend loads the JSON that Save writes, and this is not JSON.');
      history.commit(await loadRecipe(shell, history.state, selected, picker.opened, recipe));
    },
    key(event) {
      const numbered = history.state.sources[Number(event.key) - 1];
      if (numbered) select(numbered.key);
      return numbered !== undefined || brush.key(event);
    },
  };
}
