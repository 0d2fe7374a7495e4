import {
  button,
  type Control,
  el,
  hint,
  percent,
  section,
  segmented,
  setText,
  slider,
  toggle,
} from '../../ui/controls';
import { RELIABLE_PAIRS } from '../../ui/guide-steps';
import { PairGrid } from './pair-grid';
import { haveFaces, isBegun, isComplete } from './pairs';
import { type Amounts, isUpToDate, type Result } from './result';
import { type ShapeActions, ShapeList } from './shape-list';
import type { State } from './state';

export interface PanelActions {
  shapes: ShapeActions;
  choosePair(index: number): void;
  findPairs(): void;
  clearPairs(): void;
  setTask(task: State['task']): void;
  setMirrored(on: boolean): void;
  setPointsShown(on: boolean): void;
  slideAdapt(adapt: number): void;
  commitAdapt(): void;
  run(): void;
  addExpressions(): void;
  rest(): void;
}

/** A run that the server turned down. */
export interface Refusal {
  readonly from: State;
  readonly doubtfulPairs: ReadonlySet<string>;
}

type Status = 'none' | 'fresh' | 'doubtful' | 'stale' | 'refused';

function pairNumbers({ pairs }: State, names: ReadonlySet<string>): string {
  return pairs.flatMap(({ name }, index) => (names.has(name) ? [index + 1] : [])).join(', ');
}

function describe(state: State, result: Result | null, refusal: Refusal | null): [Status, string] {
  const count = state.pairs.filter(isComplete).length;
  const isWrap = state.task === 'wrap';
  if (refusal) {
    const numbers = pairNumbers(state, refusal.doubtfulPairs);
    return [
      'refused',
      numbers ? `That run failed. Check pair ${numbers}.` : 'That run failed. The message says why.',
    ];
  }
  if (!isWrap && state.expressions.length === 0) return ['none', 'Add expressions of the source head first.'];
  if (!result && count === 0)
    return ['none', 'Find the points or follow the guide. Heads that overlap need none.'];
  if (!result && count < RELIABLE_PAIRS)
    return ['none', `Pairs so far: ${count}. ${RELIABLE_PAIRS} are reliable.`];
  if (!result) return ['none', `Ready to run with ${count} pairs.`];
  if (!isUpToDate(result, state)) return ['stale', 'Out of date: run again to see your changes.'];
  const numbers = pairNumbers(state, result.doubtfulPairs);
  if (numbers)
    return ['doubtful', `${isWrap ? 'Wrapped' : 'Cloned'}, but check pair ${numbers} on both heads.`];
  if (isWrap) return ['fresh', 'The source now has the target’s form. Hold B to compare, then download.'];
  if (result.doubtfulShapes.size > 0) return ['doubtful', 'Cloned, but check the marked expressions.'];
  return ['fresh', 'Cloned. Try the sliders, then download.'];
}

export class Panel {
  readonly element: HTMLElement;
  readonly shapes: ShapeList;
  readonly mirror: Control<boolean>;
  readonly points: Control<boolean>;
  private readonly grid: PairGrid;
  private readonly adapt: Control<number>;
  private readonly task: Control<State['task']>;
  private readonly expressions: HTMLElement;
  private readonly find: HTMLButtonElement;
  private readonly clear: HTMLButtonElement;
  private readonly run: HTMLButtonElement;
  private readonly rest: HTMLButtonElement;
  private readonly status = Object.assign(el('p', 'hint transfer-status'), { role: 'status' });
  private readonly noShapes = hint(
    "Drop the source's expressions here: one file each, with the same vertices.",
  );

  constructor(actions: PanelActions) {
    this.shapes = new ShapeList(actions.shapes);
    this.grid = new PairGrid((index) => actions.choosePair(index));
    this.mirror = toggle({ label: 'Mirror', value: false, onChange: (on) => actions.setMirrored(on) });
    this.points = toggle({ label: 'Show points', value: true, onChange: (on) => actions.setPointsShown(on) });
    this.adapt = slider({
      label: 'Adapt to proportions',
      min: 0,
      max: 1,
      step: 0.05,
      value: 1,
      format: percent,
      onInput: (value) => actions.slideAdapt(value),
      onCommit: () => actions.commitAdapt(),
    });
    this.adapt.element.title =
      "Fits each motion to the target's own features, so that its lids and lips still meet";
    this.task = segmented<State['task']>({
      label: 'Task',
      options: [
        { value: 'clone', label: 'Clone expressions' },
        { value: 'wrap', label: 'Wrap' },
      ],
      value: 'clone',
      onChange: (task) => actions.setTask(task),
    });
    this.task.element.title = 'Wrap lays the source onto the target, and keeps the source’s topology and UVs';
    this.find = Object.assign(
      button('Find', () => actions.findPairs(), 'quiet'),
      { ariaLabel: 'Find points' },
    );
    this.clear = Object.assign(
      button('Clear', () => actions.clearPairs(), 'quiet'),
      { ariaLabel: 'Clear points' },
    );
    this.run = button('Run transfer', () => actions.run(), 'primary');
    this.rest = button('Neutral', () => actions.rest(), 'quiet');
    const add = button('Add…', () => actions.addExpressions(), 'quiet');
    add.ariaLabel = 'Add expressions';

    const landmarks = section(
      'Landmarks',
      this.grid.element,
      el('div', 'row', this.mirror.element, this.points.element),
    );
    const expressions = (this.expressions = section('Expressions', this.noShapes, this.shapes.element));
    landmarks.prepend(el('div', 'section-buttons', this.find, this.clear));
    expressions.prepend(el('div', 'section-buttons', this.rest, add));
    expressions.classList.add('transfer-expressions');
    const transfer = el('section', 'section', this.task.element, this.adapt.element, this.run, this.status);
    this.element = el('div', 'transfer-panel', landmarks, transfer, expressions);
  }

  show(state: State, result: Result | null, refusal: Refusal | null, amounts: Amounts): void {
    const [status, text] = describe(state, result, refusal);
    const isWrap = state.task === 'wrap';
    this.status.dataset.status = status;
    setText(this.status, text);
    setText(this.run, isWrap ? 'Run wrap' : 'Run transfer');
    this.task.set(state.task);
    this.adapt.element.hidden = this.expressions.hidden = isWrap;
    this.find.disabled = !haveFaces(state.heads);
    this.grid.show(state, (refusal ?? result)?.doubtfulPairs);
    this.shapes.show(state.expressions, amounts, result?.doubtfulShapes);
    this.adapt.set(state.adapt);
    this.clear.disabled = !state.pairs.some(isBegun);
    this.run.disabled = !isWrap && state.expressions.length === 0;
    this.rest.disabled = !state.expressions.some(({ name }) => amounts.get(name));
    this.noShapes.hidden = state.expressions.length > 0;
  }
}
