import { button } from '../../ui/controls';
import { GuideBar } from '../../ui/guide-bar';
import { GUIDE_STEPS, spoken } from '../../ui/guide-steps';
import { isBegun, isComplete, type Pair } from './pairs';
import type { State } from './state';

function request(pair: Pair): string {
  if (isComplete(pair)) return 'Placed on both heads. Drag or click to move it.';
  if (!isBegun(pair)) return 'Click it on each head. Scroll to zoom in.';
  return `Click the same spot on the ${pair.source ? 'target' : 'source'}.`;
}

interface GuideActions {
  back(): void;
  skip(): void;
  remove(): void;
  finish(): void;
}

/** The bar under the heads that says which point to click next. */
export class Guide {
  readonly element: HTMLElement;
  private readonly bar: GuideBar;
  private readonly buttons: Record<keyof GuideActions, HTMLButtonElement>;

  constructor(actions: GuideActions) {
    this.buttons = {
      remove: button('Delete pair', () => actions.remove(), 'quiet'),
      back: button('Back', () => actions.back()),
      skip: button('Skip', () => actions.skip()),
      finish: button('Done', () => actions.finish()),
    };
    this.bar = new GuideBar(...Object.values(this.buttons));
    this.element = this.bar.element;
  }

  show({ heads, pairs, current }: State): void {
    const pair = current === null ? null : pairs[current];
    const step = current === null ? undefined : GUIDE_STEPS.at(current);
    this.element.dataset.landmark = pair?.name ?? '';
    this.buttons.back.disabled = current === 0;
    this.buttons.skip.hidden = this.buttons.finish.hidden = !pair;
    this.buttons.skip.textContent = pair && isComplete(pair) ? 'Next' : 'Skip';
    this.buttons.remove.hidden = !pair || !isBegun(pair);
    const lines =
      current === null
        ? [
            `${pairs.filter(isComplete).length} pairs placed`,
            'Drag a point to adjust it, or click a head to add a pair.',
            heads.target.isSample
              ? 'Drop a file on either head to use your own.'
              : 'Scroll to zoom in on a point.',
          ]
        : step
          ? [`${current + 1} of ${GUIDE_STEPS.length}: ${step.title}`, step.advice, request(pairs[current])]
          : [
              `Pair ${current + 1}: ${spoken(pairs[current].name)}`,
              'Beyond the guide, and optional.',
              request(pairs[current]),
            ];
    this.bar.show(step, lines);
  }
}
