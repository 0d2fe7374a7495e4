import { ApiError, type Job } from '../../core/api';
import { History } from '../../core/history';
import type { Latest } from '../../core/latest';
import type { Mode, Shell } from '../../core/mode';
import { el } from '../../ui/controls';
import type { Viewport } from '../../viewport/viewport';
import { TransferFiles } from './files';
import { Guide } from './guide';
import { HeadView } from './head-view';
import { isBegun, nextOpen, NO_PAIRS, type Side, SIDES, withFound, withoutPair } from './pairs';
import { Panel, type Refusal } from './panel';
import { PointTool } from './point-tool';
import { type Amounts, citedPairs, isUpToDate, pose, type Result, runTransfer, suits } from './result';
import { openSamples } from './samples';
import { jobOf, type State } from './state';
import './transfer.css';

export function createTransferMode(shell: Shell): Mode {
  return new TransferMode(shell);
}

class TransferMode implements Mode<State | null> {
  readonly id = 'transfer';
  readonly title = 'Transfer';
  readonly history = new History<State | null>(null, () => this.draw());
  readonly shortcuts = [
    { keys: 'Enter', action: 'Run' },
    { keys: ', .', action: 'Previous or next pair' },
    { keys: '[ ]', action: 'Show the previous or next expression' },
    { keys: 'Delete', action: 'Delete the chosen pair' },
    { keys: 'Esc', action: 'Leave the guide' },
    { keys: 'M', action: 'Mirror' },
    { keys: 'P', action: 'Show or hide the points' },
  ];
  readonly panel: HTMLElement;
  readonly stage: HTMLElement;
  readonly viewports: readonly Viewport[];

  private readonly views: Record<Side, HeadView>;
  private readonly controls: Panel;
  private readonly guide: Guide;
  private readonly files: TransferFiles;
  private readonly runs: Latest<Result>;
  private lastRun: State | null = null;
  private lastRefusal: Refusal | null = null;
  private drawn: State | null = null;
  private lastResult: Result | null = null;
  private amounts: Amounts = new Map();
  private isMirrored = false;
  private arePointsShown = true;

  constructor(private readonly shell: Shell) {
    this.views = { source: this.createView('source'), target: this.createView('target') };
    this.viewports = SIDES.map((side) => this.views[side].viewport);
    this.files = new TransferFiles(shell, this.history, (side) => this.views[side].viewport);
    this.runs = shell.follow(
      'Fitting the heads together',
      (result) => this.showResult(result),
      (error) => this.showRefusal(error),
    );
    for (const side of SIDES) {
      const { viewport } = this.views[side];
      viewport.tool = new PointTool(side, viewport, this.history, () => this.isMirrored);
    }
    this.guide = new Guide({
      back: () => this.step(-1),
      skip: () => this.skip(),
      remove: () => this.removePair(),
      finish: () => this.choosePair(null),
    });
    this.controls = new Panel({
      shapes: {
        slide: (name, amount) => this.mix(new Map(this.amounts).set(name, amount)),
        solo: (name) => this.mix(new Map([[name, 1]])),
        remove: (name) =>
          this.commit({ expressions: this.state.expressions.filter((other) => other.name !== name) }),
      },
      choosePair: (index) => this.choosePair(index),
      setTask: (task) => this.commit({ task }),
      findPairs: () => this.commit({ pairs: withFound(this.state.pairs, this.state.heads), current: null }),
      clearPairs: () => {
        this.commit({ pairs: NO_PAIRS, current: 0 });
        this.mix(new Map());
      },
      setMirrored: (on) => this.setMirrored(on),
      setPointsShown: (on) => this.setPointsShown(on),
      slideAdapt: (adapt) => this.history.preview({ ...this.state, adapt }),
      commitAdapt: () => {
        this.history.commit();
        if (this.result) this.run();
      },
      run: () => this.run(),
      addExpressions: () => this.files.chooseMeshes('expressions'),
      rest: () => this.mix(new Map()),
    });
    this.panel = this.controls.element;
    const heads = el('div', 'transfer-heads', ...SIDES.map((side) => this.views[side].element));
    this.stage = el('div', 'stage', el('div', 'stage-with-bar', heads, this.guide.element));
    this.panel.inert = this.stage.inert = true;
  }

  /** The controls are inert until there is one. */
  private get state(): State {
    return this.history.state as State;
  }

  /** The last result, unless it was made for other heads or the other task. */
  private get result(): Result | null {
    return this.lastResult && suits(this.lastResult, this.state) ? this.lastResult : null;
  }

  opening(): Promise<State> {
    return openSamples(this.shell);
  }

  job(): Job | null {
    return this.history.state && jobOf(this.state);
  }

  catchUp(): void {
    if (!this.result || !isUpToDate(this.result, this.state)) this.run();
  }

  async openMeshes(files: File[], target: Element | null): Promise<void> {
    const side = this.sideOf(target);
    if (side === 'target' && files.length > 1)
      throw new Error('The target is one head. Drop expressions on the source.');
    if (side === 'target') return this.files.open(files, 'target');
    return this.files.open(files, side || this.panel.contains(target) ? 'source or expressions' : 'any');
  }

  save(): unknown {
    return this.files.save();
  }

  load(file: File, target: Element | null): Promise<void> {
    return this.files.load(file, this.sideOf(target));
  }

  key(event: KeyboardEvent): boolean {
    if (!this.history.state) return false;
    const actions: Record<string, (() => void) | undefined> = {
      enter: () => this.run(),
      ',': () => this.step(-1),
      '.': () => this.step(1),
      '[': () => this.stepShape(-1),
      ']': () => this.stepShape(1),
      delete: () => this.removePair(),
      backspace: () => this.removePair(),
      escape: () => this.choosePair(null),
      m: () => this.setMirrored(!this.isMirrored),
      p: () => this.setPointsShown(!this.arePointsShown),
    };
    const action = actions[event.key.toLowerCase()];
    action?.();
    return action !== undefined;
  }

  private createView(side: Side): HeadView {
    return new HeadView(side, {
      replace: () => this.files.chooseMeshes(side),
      loadPoints: () => this.files.choosePoints(side),
    });
  }

  private sideOf(element: Element | null): Side | undefined {
    return SIDES.find((side) => this.views[side].element.contains(element));
  }

  private commit(change: Partial<State>): void {
    this.history.commit({ ...this.state, ...change });
  }

  private choosePair(current: number | null): void {
    this.history.amend({ ...this.state, current });
  }

  private step(by: number): void {
    const { pairs, current } = this.state;
    const from = current ?? (by < 0 ? pairs.length : -1);
    this.choosePair(from + by < pairs.length ? Math.max(from + by, 0) : null);
  }

  private skip(): void {
    const { pairs, current } = this.state;
    if (current !== null) this.choosePair(nextOpen(pairs, current));
  }

  private removePair(): void {
    const { pairs, current } = this.state;
    if (current === null || !isBegun(pairs[current])) return;
    const kept = withoutPair(pairs, current);
    this.commit({ pairs: kept, current: kept.length === pairs.length ? current : null });
  }

  private setMirrored(on: boolean): void {
    this.controls.mirror.set((this.isMirrored = on));
  }

  private setPointsShown(on: boolean): void {
    this.controls.points.set((this.arePointsShown = on));
    this.draw();
  }

  private run(): void {
    const { state } = this;
    const job = jobOf(state);
    if (!job) return;
    this.lastRun = state;
    this.runs.request(() => runTransfer(state, job));
  }

  private showRefusal(error: unknown): void {
    const from = this.lastRun;
    if (!from || !(error instanceof ApiError)) return;
    this.lastRefusal = { from, doubtfulPairs: citedPairs([error], from) };
    this.draw();
  }

  private showResult(result: Result): void {
    this.lastResult = result;
    this.lastRefusal = null;
    if (!this.result) return;
    this.shell.showReply(result.reply);
    const { expressions } = this.state;
    const isAtRest = !expressions.some(({ name }) => this.amounts.get(name));
    if (isAtRest) this.stepShape(1);
    else this.mix(this.amounts);
  }

  private stepShape(by: number): void {
    const { expressions } = this.state;
    const shown = expressions.findIndex(({ name }) => this.amounts.get(name));
    const next = expressions.at((shown < 0 && by < 0 ? -1 : shown + by) % expressions.length);
    this.mix(new Map(next ? [[next.name, 1]] : []));
    if (next) this.controls.shapes.reveal(next.name);
  }

  private mix(amounts: Amounts): void {
    this.amounts = amounts;
    this.draw(true);
  }

  private draw(hasPoseChanged = false): void {
    const { state, result, drawn, lastRefusal } = this;
    const refusal = lastRefusal && isUpToDate(lastRefusal, state) ? lastRefusal : null;
    const isAnotherJob = state.heads !== drawn?.heads || state.task !== drawn.task;
    this.drawn = state;
    this.panel.inert = this.stage.inert = false;
    if (isAnotherJob) {
      this.runs.clear();
      // Points are easiest to place on heads at rest.
      this.amounts = new Map();
      if (drawn) this.shell.showReply(result?.reply ?? null);
    }
    if (drawn && state.pairs !== drawn.pairs) this.controls.points.set((this.arePointsShown = true));
    const needsPose = hasPoseChanged || isAnotherJob || state.expressions !== drawn.expressions;
    for (const side of SIDES) {
      if (needsPose) this.views[side].showHead(state.heads[side], pose(state, side, this.amounts, result));
      this.views[side].showPoints(state, (refusal ?? result)?.doubtfulPairs, this.arePointsShown);
    }
    this.guide.show(state);
    this.controls.show(state, result, refusal, this.amounts);
    this.shell.changed();
  }
}
