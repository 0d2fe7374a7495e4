import { track } from './activity';

type Task<T> = () => Promise<T>;

/** Keeps one request in flight. A newer one replaces any that waits, so replies come in order. */
export class Latest<T> {
  private waiting: Task<T> | null = null;
  private failed: Task<T> | null = null;
  private running = false;
  private clearings = 0;

  /** `watch` is given each request as it starts. */
  constructor(
    private readonly show: (value: T) => void,
    private readonly fail: (error: unknown) => void,
    private readonly watch: (task: Task<T>) => Promise<T> = (task) => task(),
  ) {}

  /** Whether the newest request failed, so that what is on show is older. */
  get isBehind(): boolean {
    return this.failed !== null;
  }

  request(task: Task<T>): void {
    this.waiting = task;
    this.failed = null;
    if (!this.running) void track(this.run());
  }

  retry(): void {
    if (this.failed) this.request(this.failed);
  }

  /** Drops the request that waits, and the reply to the one in flight. */
  clear(): void {
    this.waiting = this.failed = null;
    this.clearings++;
  }

  private async run(): Promise<void> {
    this.running = true;
    while (this.waiting) {
      const task = this.waiting;
      const clearings = this.clearings;
      this.waiting = null;
      try {
        const value = await this.watch(task);
        if (clearings === this.clearings) this.show(value);
      } catch (error) {
        // The failure of a request that has been overtaken says nothing about the present state,
        // but a user who cancels means the one that waits too.
        const isCancelled = error instanceof Error && error.name === 'AbortError';
        if (clearings !== this.clearings || (this.waiting && !isCancelled)) continue;
        [this.failed, this.waiting] = [this.waiting ?? task, null];
        this.fail(error);
      }
    }
    this.running = false;
  }
}
