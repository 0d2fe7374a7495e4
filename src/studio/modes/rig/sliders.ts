// A slider for each shape, in folding groups by the part of the face.
import type { Shape } from '../../core/shapes';
import { type Control, el, nameButton, percent, slider } from '../../ui/controls';

/** In the order shown. A shape goes to the last that fits its name, so that "viseme_nn" is speech whatever else it says. */
const PARTS: readonly (readonly [string, RegExp])[] = [
  ['Brows', /brow/i],
  ['Eyes', /eye(?!.?brow)|blink|look|squint/i],
  ['Cheeks and nose', /cheek|nose/i],
  ['Mouth', /mouth|lip|smile|mth/i],
  ['Jaw and tongue', /jaw|tongue|chin/i],
  ['Speech', /viseme|(^|_)vi?_/i],
];
const OTHERS = 'Other shapes';
const OPEN_AT_FIRST = ['Brows', 'Eyes'];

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
  list(shapes: readonly Shape[], doubtful: readonly string[]): void {
    const names = JSON.stringify(shapes.map(({ name }) => name));
    if (names !== this.names) this.build(shapes);
    this.names = names;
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

  private build(shapes: readonly Shape[]): void {
    const groups = new Map<string, HTMLElement[]>(
      [...PARTS.map(([title]) => title), OTHERS].map((title) => [title, []]),
    );
    this.rows = shapes.map(({ name }, index) => {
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
      groups.get(PARTS.findLast(([, pattern]) => pattern.test(name))?.[0] ?? OTHERS)?.push(element);
      return { element, control, shown: 0 };
    });
    this.element.replaceChildren(
      ...[...groups]
        .filter(([, rows]) => rows.length > 0)
        .map(([title, rows]) => {
          const summary = el('summary', '', title, el('span', 'shape-count', String(rows.length)));
          return Object.assign(el('details', 'shape-group', summary, ...rows), {
            open: OPEN_AT_FIRST.includes(title),
            ariaLabel: title,
          });
        }),
    );
  }
}
