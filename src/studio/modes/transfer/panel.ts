import { button, type Control, el, hint, section, slider, toggle } from '../../ui/controls';
import { RELIABLE_PAIRS } from './guide-steps';
import { PairGrid } from './pair-grid';
import { isBegun, isComplete } from './pairs';
import { type Amounts, isUpToDate, type Result } from './result';
import { type ShapeActions, ShapeList } from './shape-list';
import type { State } from './state';

export interface PanelActions {
  shapes: ShapeActions;
  choosePair(index: number): void;
  clearPairs(): void;
  setMirrored(on: boolean): void;
  setPointsShown(on: boolean): void;
  slideAdapt(adapt: number): void;
  commitAdapt(): void;
  run(): void;
  addExpressions(): void;
  rest(): void;
}

type Status = 'none' | 'fresh' | 'doubtful' | 'stale';

function describe(state: State, result: Result | null): [Status, string] {
  const count = state.pairs.filter(isComplete).length;
  if (state.expressions.length === 0) return ['none', 'Add expressions of the source head first.'];
  if (!result && count === 0) return ['none', 'Follow the guide, or run now if the heads overlap already.'];
  if (!result && count < RELIABLE_PAIRS)
    return ['none', `Pairs so far: ${count}. ${RELIABLE_PAIRS} are reliable.`];
  if (!result) return ['none', `Ready to run with ${count} pairs.`];
  if (!isUpToDate(result, state)) return ['stale', 'Out of date: run again to see your changes.'];
  const pairs = state.pairs.flatMap(({ name }, index) => (result.doubtfulPairs.has(name) ? [index + 1] : []));
  if (pairs.length > 0) return ['doubtful', `Cloned, but check pair ${pairs.join(', ')} on both heads.`];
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
      format: (value) => `${Math.round(value * 100)}%`,
      onInput: (value) => actions.slideAdapt(value),
      onCommit: () => actions.commitAdapt(),
    });
    this.adapt.element.title =
      "Fits each motion to the target's own features, so that its lids and lips still meet";
    this.clear = button('Clear points', () => actions.clearPairs(), 'quiet');
    this.run = button('Run transfer', () => actions.run(), 'primary');
    this.rest = button('Neutral', () => actions.rest(), 'quiet');
    const add = button('Add…', () => actions.addExpressions(), 'quiet');
    add.ariaLabel = 'Add expressions';

    const landmarks = section(
      'Landmarks',
      this.grid.element,
      el('div', 'row', this.mirror.element, this.points.element),
    );
    const expressions = section('Expressions', this.noShapes, this.shapes.element);
    landmarks.prepend(el('div', 'section-buttons', this.clear));
    expressions.prepend(el('div', 'section-buttons', this.rest, add));
    expressions.classList.add('transfer-expressions');
    const transfer = section('Transfer', this.adapt.element, this.run, this.status);
    this.element = el('div', 'transfer-panel', landmarks, transfer, expressions);
  }

  show(state: State, result: Result | null, amounts: Amounts): void {
    const [status, text] = describe(state, result);
    this.status.dataset.status = status;
    if (this.status.textContent !== text) this.status.textContent = text;
    this.grid.show(state, result?.doubtfulPairs);
    this.shapes.show(state.expressions, amounts, result?.doubtfulShapes);
    this.adapt.set(state.adapt);
    this.clear.disabled = !state.pairs.some(isBegun);
    this.run.disabled = state.expressions.length === 0;
    this.rest.disabled = !state.expressions.some(({ name }) => amounts.get(name));
    this.noShapes.hidden = state.expressions.length > 0;
  }
}
