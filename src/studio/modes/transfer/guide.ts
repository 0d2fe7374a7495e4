import { button, el } from '../../ui/controls';
import { GUIDE_STEPS } from './guide-steps';
import { isBegun, isComplete, type Pair } from './pairs';
import type { State } from './state';

const OUTLINE = 'M0 3C26 3 39 19 39 44C39 76 23 103 0 103C-23 103-39 76-39 44C-39 19-26 3 0 3Z';
const HALF_FEATURES =
  'M9 44Q18 34 27 44Q18 52 9 44ZM8 33Q18 28 29 34M4 45Q4 54 8 60Q11 65 5 65L0 66' +
  'M0 74Q4 71 15 78Q8 85 0 85M0 78.5L15 78';

function svg(tag: string, attributes: Record<string, string>, ...children: Node[]): SVGElement {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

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
  private readonly dot = svg('circle', { class: 'guide-dot', r: '4.5' });
  private readonly title = el('strong', 'guide-title');
  private readonly advice = el('span', 'guide-advice');
  private readonly request = el('span', 'guide-request');
  private readonly buttons: Record<keyof GuideActions, HTMLButtonElement>;

  constructor(actions: GuideActions) {
    const face = svg(
      'svg',
      { class: 'guide-face', viewBox: '-42 0 84 106', 'aria-hidden': 'true' },
      svg('path', { class: 'guide-outline', d: OUTLINE }),
      svg('path', { d: HALF_FEATURES }),
      svg('path', { d: HALF_FEATURES, transform: 'scale(-1 1)' }),
      this.dot,
    );
    this.buttons = {
      remove: button('Delete pair', () => actions.remove(), 'quiet'),
      back: button('Back', () => actions.back()),
      skip: button('Skip', () => actions.skip()),
      finish: button('Done', () => actions.finish()),
    };
    const words = Object.assign(el('div', 'guide-words', this.title, this.advice, this.request), {
      ariaLive: 'polite',
    });
    this.element = el('div', 'guide', face, words, ...Object.values(this.buttons));
  }

  show({ heads, pairs, current }: State): void {
    const pair = current === null ? null : pairs[current];
    const step = current === null ? undefined : GUIDE_STEPS.at(current);
    this.element.dataset.landmark = pair?.name ?? '';
    this.dot.setAttribute('visibility', step ? 'visible' : 'hidden');
    this.dot.setAttribute('transform', `translate(${step?.at.join(' ') ?? 0})`);
    this.buttons.back.disabled = current === 0;
    this.buttons.skip.hidden = this.buttons.finish.hidden = !pair;
    this.buttons.skip.textContent = pair && isComplete(pair) ? 'Next' : 'Skip';
    this.buttons.remove.hidden = !pair || !isBegun(pair);
    const [title, advice, wanted] =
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
          : [`Pair ${current + 1}`, 'Beyond the guide, and optional.', request(pairs[current])];
    setText(this.title, title);
    setText(this.advice, advice);
    setText(this.request, wanted);
  }
}

/** Leaves equal text alone, which a screen reader would otherwise repeat during a drag. */
function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}
