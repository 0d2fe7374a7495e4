// The bar that plays a take in a loop, with its scrubber.
import { button, el, nameLabel, slider } from '../../ui/controls';
import { icon, iconButton } from '../../ui/icons';
import type { Take } from './take';

interface PlayerActions {
  pose(weights: Float32Array): void;
  chooseTake(): void;
  removeTake(): void;
}

export class Player {
  readonly element: HTMLElement;
  private readonly playButton = iconButton('play', 'Play', () => this.toggle(), 'Play or pause (Space)');
  private readonly scrubber = slider({
    label: 'Time',
    min: 0,
    max: 1,
    step: 0.01,
    value: 0,
    format: (seconds) => `${seconds.toFixed(1)} s`,
    onInput: (seconds) => {
      this.pause();
      this.seek(seconds);
    },
  });
  private readonly title = el('span', 'player-title');
  private readonly remove: HTMLButtonElement;
  private take: Take | null = null;
  private seconds = 0;
  private frameRequest = 0;

  constructor(private readonly actions: PlayerActions) {
    this.remove = iconButton('close', 'Remove the take', () => actions.removeTake());
    const choose = button('Load a take…', () => actions.chooseTake());
    choose.title = 'A Live Link Face CSV, or any table with a column for each shape';
    this.element = el(
      'div',
      'player',
      this.playButton,
      this.scrubber.element,
      this.title,
      this.remove,
      choose,
    );
    this.setTake(null, null);
  }

  get isPlaying(): boolean {
    return this.frameRequest !== 0;
  }

  /** `fileName` is null for the studio's own performance. */
  setTake(take: Take | null, fileName: string | null): void {
    this.pause();
    this.take = take;
    this.title.replaceChildren(fileName === null ? '' : nameLabel(fileName));
    this.remove.hidden = fileName === null;
    this.playButton.disabled = !take;
    this.scrubber.enable(take !== null);
    this.scrubber.setRange(0, take?.seconds || 1);
    this.scrubber.set((this.seconds = 0));
  }

  toggle(): void {
    if (this.isPlaying) this.pause();
    else this.play();
  }

  play(): void {
    if (!this.take || this.isPlaying) return;
    const length = this.take.seconds || 1;
    let start: number | undefined;
    const step = (now: number): void => {
      // Nobody watches a mode that is not on show.
      if (!this.element.isConnected) return this.pause();
      start ??= now / 1000 - this.seconds;
      this.frameRequest = requestAnimationFrame(step);
      this.seek((now / 1000 - start) % length);
    };
    this.frameRequest = requestAnimationFrame(step);
    this.showButton();
  }

  pause(): void {
    cancelAnimationFrame(this.frameRequest);
    this.frameRequest = 0;
    this.showButton();
  }

  private seek(seconds: number): void {
    this.scrubber.set((this.seconds = seconds));
    if (this.take) this.actions.pose(this.take.weightsAt(seconds));
  }

  private showButton(): void {
    const label = this.isPlaying ? 'Pause' : 'Play';
    if (this.playButton.ariaLabel === label) return;
    this.playButton.ariaLabel = label;
    this.playButton.replaceChildren(icon(this.isPlaying ? 'pause' : 'play'));
  }
}
