import { track } from './activity';

/** Keeps one request in flight. A newer one replaces any that waits, so replies come in order. */
export class Latest<T> {
  private waiting: (() => Promise<T>) | null = null;
  private running = false;
  private clearings = 0;

  constructor(
    private readonly show: (value: T) => void,
    private readonly fail: (error: unknown) => void,
  ) {}

  request(task: () => Promise<T>): void {
    this.waiting = task;
    if (!this.running) void track(this.run());
  }

  /** Drops the request that waits, and the reply to the one in flight. */
  clear(): void {
    this.waiting = null;
    this.clearings++;
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting) {
      const task = this.waiting;
      const clearings = this.clearings;
      this.waiting = null;
      try {
        const value = await task();
        if (clearings === this.clearings) this.show(value);
      } catch (error) {
        // The failure of a request that has been overtaken says nothing about the present state.
        if (clearings === this.clearings && !this.waiting) this.fail(error);
      }
    }
    this.running = false;
  }
}
