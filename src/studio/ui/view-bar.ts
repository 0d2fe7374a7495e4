import type { ViewOptions, Viewport } from '../viewport/viewport';
import { el } from './controls';
import { toolButton } from './icons';

const TOGGLES: readonly { option: keyof ViewOptions; label: string; tip: string }[] = [
  { option: 'before', label: 'Before', tip: 'Show the face as it was (hold B)' },
  { option: 'clay', label: 'Clay', tip: 'Clay, or the character’s own materials (C)' },
  { option: 'smooth', label: 'Smooth shading', tip: 'Smooth or flat shading (N)' },
  { option: 'wireframe', label: 'Wireframe', tip: 'Show the edges (W)' },
  { option: 'displacement', label: 'Heat map', tip: 'Colour by how far each place moved (H)' },
];

/** The bar under the stage. Its options hold for every viewport of every mode. */
export class ViewBar {
  readonly element: HTMLElement;
  private readonly options: ViewOptions = {
    before: false,
    smooth: true,
    clay: false,
    wireframe: false,
    displacement: false,
  };
  private readonly buttons = new Map<keyof ViewOptions, HTMLElement>();
  private readonly timing = el('span', 'timing pushed');
  private peeking = false;

  constructor(private readonly viewports: () => readonly Viewport[]) {
    for (const { option, label, tip } of TOGGLES) {
      this.buttons.set(
        option,
        toolButton(option, label, () => this.toggle(option), tip),
      );
    }
    const reset = toolButton(
      'frame',
      'Reset view',
      () => this.resetView(),
      'Frame the head from the front (F)',
    );
    this.element = el(
      'footer',
      'bar view-bar',
      el('div', 'tools', ...this.buttons.values()),
      el('div', 'tools divided', reset),
      this.timing,
    );
  }

  toggle(option: keyof ViewOptions): void {
    this.options[option] = !this.options[option];
    this.apply();
  }

  /** Swaps before and after while a key is held. */
  peek(held: boolean): void {
    if (held !== this.peeking) this.toggle('before');
    this.peeking = held;
  }

  resetView(): void {
    for (const viewport of this.viewports()) viewport.resetView();
  }

  apply(): void {
    for (const [option, button] of this.buttons) button.ariaPressed = String(this.options[option]);
    for (const viewport of this.viewports()) viewport.setOptions({ ...this.options });
  }

  showTiming(milliseconds: number | null): void {
    this.timing.textContent =
      milliseconds === null ? '' : `Server time ${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`;
  }
}
