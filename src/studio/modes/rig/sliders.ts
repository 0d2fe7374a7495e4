// A slider for each shape, in folding groups by the part of the face.
import { type Control, el, nameButton, percent, slider } from '../../ui/controls';
import type { Rigged } from './result';

/** In the order shown, by the start of a rig's names. */
const PARTS: readonly (readonly [string, RegExp])[] = [
  ['Brows', /^brow/i],
  ['Eyes', /^eye/i],
  ['Cheeks and nose', /^(cheek|nose)/i],
  ['Mouth', /^mouth/i],
  ['Jaw and tongue', /^(jaw|tongue)/i],
  ['Speech', /^viseme/i],
];
const OTHERS = 'Its other shapes';
const IN_FILE_ORDER = ['Speech', OTHERS];
const OPEN_AT_FIRST = ['Brows', 'Eyes'];

function partOf(name: string): string {
  return PARTS.find(([, pattern]) => pattern.test(name))?.[0] ?? OTHERS;
}

interface SliderActions {
  slide(index: number, weight: number): void;
  solo(index: number): void;
}

export class Sliders {
  readonly element = el('div', 'shape-groups');
  private rows: { element: HTMLElement; control: Control<number>; shown: number }[] = [];
  private names = '';

  constructor(private readonly actions: SliderActions) {}

  /** Groups stay open or folded for as long as the names are the same. */
  list({ shapes, made, taken, findings }: Rigged): void {
    const doubtful = findings.flatMap(({ flaws }) => flaws.map(({ shape }) => shape));
    const rows = shapes.map(({ name }) => ({
      name,
      group: made.has(name) || taken.includes(name) ? partOf(name) : OTHERS,
    }));
    if (JSON.stringify(rows) !== this.names) this.build(rows);
    this.names = JSON.stringify(rows);
    shapes.forEach(({ name }, index) =>
      this.rows[index].element.classList.toggle('is-doubtful', doubtful.includes(name)),
    );
  }

  show(weights: Float32Array): void {
    this.rows.forEach((row, index) => {
      const weight = Math.round(100 * weights[index]) / 100;
      if (weight === row.shown) return;
      row.control.set((row.shown = weight));
      row.element.classList.toggle('is-shown', weight !== 0);
    });
  }

  reveal(index: number): void {
    const { element } = this.rows[index];
    element.closest('details')?.setAttribute('open', '');
    element.scrollIntoView({ block: 'nearest' });
  }

  private build(shapes: readonly { name: string; group: string }[]): void {
    const groups = new Map<string, HTMLElement[]>(
      [...PARTS.map(([title]) => title), OTHERS].map((title) => [title, []]),
    );
    this.rows = shapes.map(({ name, group }, index) => {
      const control = slider({
        label: name,
        min: 0,
        max: 1,
        step: 0.01,
        value: 0,
        format: percent,
        onInput: (weight) => this.actions.slide(index, weight),
      });
      const element = el(
        'div',
        'shape-row',
        nameButton(name, 'shape-name', () => this.actions.solo(index)),
        control.element,
      );
      groups.get(group)?.push(element);
      return { element, control, shown: 0 };
    });
    this.element.replaceChildren(
      ...[...groups]
        .filter(([, rows]) => rows.length > 0)
        .map(([title, rows]) => {
          // By name, which puts left beside right. Speech and the character's own have an order that means something.
          if (!IN_FILE_ORDER.includes(title)) rows.sort((a, b) => a.textContent.localeCompare(b.textContent));
          const summary = el('summary', '', title, el('span', 'shape-count', String(rows.length)));
          return Object.assign(el('details', 'shape-group', summary, ...rows), {
            open: OPEN_AT_FIRST.includes(title),
            ariaLabel: title,
          });
        }),
    );
  }
}
