const MOST_STEPS = 500;

/** Immutable states, with undo and redo. */
export class History<S> {
  private readonly past: S[] = [];
  private future: S[] = [];
  private committed: S;
  private shown: S;

  constructor(
    initial: S,
    private readonly onChange: (state: S) => void,
  ) {
    this.committed = this.shown = initial;
  }

  get state(): S {
    return this.shown;
  }

  /** The state without what a drag is only showing. */
  get settled(): S {
    return this.committed;
  }

  get canUndo(): boolean {
    return this.past.length > 0;
  }

  get canRedo(): boolean {
    return this.future.length > 0;
  }

  /** Shows a state during a drag or slide, without an undo step. */
  preview(state: S): void {
    this.shown = state;
    this.onChange(state);
  }

  /** Makes one undo step of everything since the last commit. */
  commit(state: S = this.shown): void {
    if (state !== this.committed) {
      if (this.past.push(this.committed) > MOST_STEPS) this.past.shift();
      this.future = [];
    }
    this.settle(state);
  }

  /** Changes the state without an undo step, as a selection does. */
  amend(state: S): void {
    this.settle(state);
  }

  /** Drops what was only shown. */
  revert(): void {
    if (this.shown !== this.committed) this.settle(this.committed);
  }

  /** Starts afresh from a state, with nothing to undo. */
  reset(state: S): void {
    this.past.length = this.future.length = 0;
    this.settle(state);
  }

  undo(): void {
    this.step(this.past, this.future);
  }

  redo(): void {
    this.step(this.future, this.past);
  }

  private step(from: S[], to: S[]): void {
    if (from.length === 0) return;
    to.push(this.committed);
    this.settle(from.pop() as S);
  }

  private settle(state: S): void {
    this.committed = state;
    this.preview(state);
  }
}
