import { button, type Control, el, nameButton, percent, slider } from '../../ui/controls';
import type { Amounts } from './result';
import type { Expression } from './state';

export interface ShapeActions {
  slide(name: string, amount: number): void;
  solo(name: string): void;
  remove(name: string): void;
}

interface Row {
  element: HTMLElement;
  label: HTMLButtonElement;
  amount: Control<number>;
}

/** A scrolling list with a slider for each expression. */
export class ShapeList {
  readonly element = el('div', 'shape-list');
  private rows = new Map<string, Row>();
  private listed: readonly Expression[] = [];

  constructor(private readonly actions: ShapeActions) {}

  show(
    expressions: readonly Expression[],
    amounts: Amounts,
    doubtful: ReadonlySet<string> | undefined,
  ): void {
    if (expressions !== this.listed) {
      const { scrollTop } = this.element;
      this.listed = expressions;
      this.rows = new Map(expressions.map(({ name }) => [name, this.rows.get(name) ?? this.createRow(name)]));
      this.element.replaceChildren(...[...this.rows.values()].map((row) => row.element));
      this.element.scrollTop = scrollTop;
    }
    for (const [name, { element, label, amount }] of this.rows) {
      const isDoubtful = doubtful?.has(name) ?? false;
      amount.set(amounts.get(name) ?? 0);
      element.classList.toggle('is-shown', Boolean(amounts.get(name)));
      element.classList.toggle('is-doubtful', isDoubtful);
      label.title = isDoubtful ? `${name} may need a look: see the warnings` : `Show ${name} alone`;
    }
  }

  reveal(name: string): void {
    this.rows.get(name)?.element.scrollIntoView({ block: 'nearest' });
  }

  private createRow(name: string): Row {
    const label = nameButton(name, 'shape-name', () => this.actions.solo(name));
    const amount = slider({
      label: name,
      min: 0,
      max: 1,
      step: 0.01,
      value: 0,
      format: percent,
      onInput: (value) => this.actions.slide(name, value),
    });
    const remove = button('×', () => this.actions.remove(name), 'quiet');
    remove.title = remove.ariaLabel = `Remove ${name}`;
    return { element: el('div', 'shape-row', label, amount.element, remove), label, amount };
  }
}
