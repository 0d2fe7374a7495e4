// Keeps a mode's views from staying behind its state when a request fails.
import { Latest } from '../core/latest';
import { ApiError, isCancellation } from '../core/transport';
import type { Messages } from './messages';
import { withProgress } from './progress';

/** The pause before a request is tried again doubles from the first to the longest. */
const PAUSE_MILLISECONDS = { first: 1000, longest: 8000 };

export class Following {
  private readonly followers: Pick<Latest<unknown>, 'isBehind' | 'retry'>[] = [];
  private pause = PAUSE_MILLISECONDS.first;
  private timer = 0;

  constructor(private readonly messages: Messages) {}

  add<T>(label: string, show: (value: T) => void, onFailure?: (error: unknown) => void): Latest<T> {
    const latest = new Latest<T>(
      (value) => {
        show(value);
        this.check();
      },
      (error) => {
        onFailure?.(error);
        this.report(error);
      },
      (task) => withProgress(label, task),
    );
    this.followers.push(latest);
    return latest;
  }

  catchUp(): void {
    for (const follower of this.followers) follower.retry();
  }

  /** Takes the message away once nothing is behind. */
  check(): void {
    if (this.followers.some(({ isBehind }) => isBehind)) return;
    clearTimeout(this.timer);
    this.pause = PAUSE_MILLISECONDS.first;
    this.messages.clearLag();
  }

  private report(error: unknown): void {
    const isPassing = error instanceof ApiError && error.isPassing;
    clearTimeout(this.timer);
    this.messages.clearLag();
    if (!isPassing && !isCancellation(error)) return this.messages.showError(error);
    this.messages.showLag(isPassing ? error : null, () => this.catchUp());
    if (!isPassing) return;
    this.timer = window.setTimeout(() => this.catchUp(), this.pause);
    this.pause = Math.min(2 * this.pause, PAUSE_MILLISECONDS.longest);
  }
}
