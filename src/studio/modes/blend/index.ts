// Blend: spray weights on source expressions, and see them mixed.
import { runJob, type Reply } from '../../core/api';
import { History } from '../../core/history';
import { Latest } from '../../core/latest';
import type { Mode, Shell } from '../../core/mode';
import { el, section, segmented } from '../../ui/controls';
import { Viewport } from '../../viewport/viewport';
import './blend.css';
import { BRUSH_SHORTCUTS, createBrush } from './brush';
import { Easel } from './easel';
import { MeshPicker } from './mesh-picker';
import { blendJob, type Combine, type Mix, type Source } from './mix';
import { loadRecipe, saveRecipe } from './recipe';
import { SourceList } from './source-list';
import { createSource, SAMPLE_BASE } from './sources';

const OPENING_SAMPLES = ['blink.obj', 'smile.obj'];

/** The source that an edit, an undo or a redo has added or painted. */
function touchedSource(before: Mix, after: Mix): Source | undefined {
  const strokes = new Map(before.sources.map((source) => [source.key, source.strokes]));
  return after.sources.find((source) => source.strokes !== strokes.get(source.key));
}

export function createBlendMode(shell: Shell): Mode {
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
  const mixes = new Latest<Reply>(
    (reply) => {
      result.setPositions(new Float32Array(reply.body));
      shell.showReply(reply);
    },
    (error) => shell.showError(error),
  );
  result.linkCamera(easel.viewport);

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
      brush.fit(mix.base?.size ?? 1);
    }
    select(touchedSource(before, mix)?.key);
    picker.show();
    combine.set(mix.combine);
    const job = blendJob(mix);
    if (job && mix !== before) mixes.request(() => runJob(job, 'f32'));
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
    formats: ['obj', 'glb', 'gltf', 'ply', 'stl', 'json'],
    shortcuts: [...BRUSH_SHORTCUTS, { keys: '1 to 9', action: 'Select an expression' }],
    async start() {
      const base = await shell.openSample(SAMPLE_BASE);
      const sources = await Promise.all(
        OPENING_SAMPLES.map(async (file) =>
          createSource(shell, base, { mesh: await shell.openSample(file) }),
        ),
      );
      if (!history.state.base) history.reset({ ...history.state, base, sources });
    },
    job: () => blendJob(history.state),
    openMeshes: (files, target) => picker.open(files, target),
    save: () => saveRecipe(history.state),
    load: async (json) => history.commit(await loadRecipe(shell, history.state, selected, json)),
    key(event) {
      const numbered = history.state.sources[Number(event.key) - 1];
      if (numbered) select(numbered.key);
      return numbered !== undefined || brush.key(event);
    },
  };
}
