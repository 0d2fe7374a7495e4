import type { Job } from '../../core/api';
import { History } from '../../core/history';
import { Latest } from '../../core/latest';
import type { Mode, Shell } from '../../core/mode';
import { el } from '../../ui/controls';
import type { Viewport } from '../../viewport/viewport';
import { TransferFiles } from './files';
import { Guide } from './guide';
import { HeadView } from './head-view';
import { isBegun, nextOpen, NO_PAIRS, type Side, SIDES, withoutPair } from './pairs';
import { Panel } from './panel';
import { PointTool } from './point-tool';
import { type Amounts, cloneShapes, isOfHeads, pose, type Result } from './result';
import { openSamples } from './samples';
import { jobOf, type State } from './state';
import './transfer.css';

export function createTransferMode(shell: Shell): Mode {
  return new TransferMode(shell);
}

class TransferMode implements Mode {
  readonly id = 'transfer';
  readonly title = 'Transfer';
  readonly formats = ['glb', 'gltf', 'zip', 'json'];
  readonly shortcuts = [
    { keys: 'Enter', action: 'Run the transfer' },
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
  /** Null until the samples have loaded. */
  private states: History<State> | null = null;
  private drawn: State | null = null;
  private lastResult: Result | null = null;
  private amounts: Amounts = new Map();
  private isMirrored = false;
  private arePointsShown = true;

  constructor(private readonly shell: Shell) {
    this.views = { source: this.createView('source'), target: this.createView('target') };
    this.viewports = SIDES.map((side) => this.views[side].viewport);
    this.files = new TransferFiles(
      shell,
      () => this.startedStates,
      (side) => this.views[side].viewport,
    );
    this.runs = new Latest(
      (result) => this.showResult(result),
      (error) => shell.showError(error),
    );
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
      clearPairs: () => {
        this.commit({ pairs: NO_PAIRS, current: 0 });
        this.mix(new Map());
      },
      setMirrored: (on) => this.setMirrored(on),
      setPointsShown: (on) => this.setPointsShown(on),
      slideAdapt: (adapt) => this.states?.preview({ ...this.state, adapt }),
      commitAdapt: () => {
        this.states?.commit();
        if (this.result) this.run();
      },
      run: () => this.run(),
      addExpressions: () => this.files.chooseMeshes('expressions'),
      rest: () => this.mix(new Map()),
    });
    this.panel = this.controls.element;
    const heads = el('div', 'transfer-heads', ...SIDES.map((side) => this.views[side].element));
    this.stage = el('div', 'stage', el('div', 'transfer-stage', heads, this.guide.element));
    this.panel.inert = this.stage.inert = true;
  }

  get history(): Mode['history'] {
    return this.states ?? { canUndo: false, canRedo: false, undo: () => undefined, redo: () => undefined };
  }

  private get startedStates(): History<State> {
    if (!this.states) throw new Error('The sample heads have not loaded.');
    return this.states;
  }

  private get state(): State {
    return this.startedStates.state;
  }

  /** The last result, unless it was made for other heads. */
  private get result(): Result | null {
    return this.lastResult && isOfHeads(this.lastResult, this.state) ? this.lastResult : null;
  }

  async start(): Promise<void> {
    const { state, landmarks } = await openSamples(this.shell);
    const states = (this.states = new History(state, () => this.draw()));
    for (const side of SIDES) {
      const { viewport } = this.views[side];
      viewport.tool = new PointTool(side, viewport, states, () => this.isMirrored);
    }
    this.draw();
    states.reset(this.files.withSaved(landmarks));
    this.panel.inert = this.stage.inert = false;
  }

  job(): Job | null {
    return this.states && jobOf(this.state);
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

  load(json: unknown, target: Element | null): Promise<void> {
    return this.files.load(json, this.sideOf(target));
  }

  key(event: KeyboardEvent): boolean {
    if (!this.states) return false;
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
    this.states?.commit({ ...this.state, ...change });
  }

  private choosePair(current: number | null): void {
    this.states?.preview({ ...this.state, current });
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
    if (job) this.runs.request(() => this.shell.busy('Cloning the expressions', cloneShapes(state, job)));
  }

  private showResult(result: Result): void {
    this.lastResult = result;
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
    const { state, result, drawn } = this;
    this.drawn = state;
    if (state.heads !== drawn?.heads) {
      // Points are easiest to place on heads at rest.
      this.amounts = new Map();
      if (drawn) this.shell.showReply(result?.reply ?? null);
    }
    if (drawn && state.pairs !== drawn.pairs) this.controls.points.set((this.arePointsShown = true));
    const needsPose =
      hasPoseChanged || state.heads !== drawn?.heads || state.expressions !== drawn.expressions;
    for (const side of SIDES) {
      if (needsPose) this.views[side].showHead(state.heads[side], pose(state, side, this.amounts, result));
      this.views[side].showPoints(state, result?.doubtfulPairs, this.arePointsShown);
    }
    this.guide.show(state);
    this.controls.show(state, result, this.amounts);
    this.shell.changed();
  }
}
