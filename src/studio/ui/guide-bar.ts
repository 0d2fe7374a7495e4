import { el, setText } from './controls';
import type { GuideStep } from './guide-steps';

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

/** The bar under the stage that says which point to click, and shows it on a drawn face. */
export class GuideBar {
  readonly element: HTMLElement;
  private readonly dot = svg('circle', { class: 'guide-dot', r: '4.5' });
  private readonly lines = [
    el('strong', 'guide-title'),
    el('span', 'guide-advice'),
    el('span', 'guide-request'),
  ];

  constructor(...buttons: HTMLElement[]) {
    const face = svg(
      'svg',
      { class: 'guide-face', viewBox: '-42 0 84 106', 'aria-hidden': 'true' },
      svg('path', { class: 'guide-outline', d: OUTLINE }),
      svg('path', { d: HALF_FEATURES }),
      svg('path', { d: HALF_FEATURES, transform: 'scale(-1 1)' }),
      this.dot,
    );
    const words = Object.assign(el('div', 'guide-words', ...this.lines), { ariaLive: 'polite' });
    this.element = el('div', 'guide', face, words, el('div', 'guide-buttons', ...buttons));
  }

  /** `lines` are a title, advice, and what to do now. */
  show(step: GuideStep | undefined, lines: readonly string[]): void {
    this.dot.setAttribute('visibility', step ? 'visible' : 'hidden');
    this.dot.setAttribute('transform', `translate(${step?.at.join(' ') ?? 0})`);
    this.lines.forEach((line, index) => setText(line, lines[index]));
  }
}
