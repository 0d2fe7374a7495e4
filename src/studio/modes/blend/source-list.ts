// One card for each source. Cards are updated in place, so a slider survives its own drag.
import type { History } from '../../core/history';
import { button, el, nameButton, percent, segmented, slider } from '../../ui/controls';
import { withSource, type Mix, type Source } from './mix';

interface Card {
  readonly element: HTMLElement;
  show(source: Source, isSelected: boolean): void;
}

const NO_PAINT = { isPainted: false, strokes: [] };

function createCard({ key, name }: Source, history: History<Mix>, select: (key: number) => void): Card {
  const changed = (change: Partial<Source>): Mix => withSource(history.state, key, change);
  const title = nameButton(name, 'source-name', () => select(key));
  const badge = el('span', 'source-badge', 'painted');
  const remove = button(
    '×',
    () =>
      history.commit({
        ...history.state,
        sources: history.state.sources.filter((other) => other.key !== key),
      }),
    'quiet',
  );
  remove.classList.add('source-remove');
  remove.ariaLabel = remove.title = `Remove ${name}`;
  const strength = slider({
    label: `Strength of ${name}`,
    min: 0,
    max: 2,
    step: 0.01,
    value: 1,
    format: percent,
    onInput: (value) => history.preview(changed({ strength: value })),
    onCommit: () => history.commit(),
  });
  const area = segmented({
    label: 'Applies',
    options: [
      { value: 'everywhere', label: 'Everywhere' },
      { value: 'painted', label: 'Painted' },
    ],
    value: 'everywhere',
    onChange: (value) => history.commit(changed({ isPainted: value === 'painted' })),
  });
  const clear = button('Clear', () => history.commit(changed(NO_PAINT)), 'quiet');
  clear.ariaLabel = clear.title = 'Clear paint';
  const paint = el('div', 'source-paint', area.element, clear);
  const element = el('div', 'list-item source', title, badge, strength.element, remove, paint);
  element.role = 'group';
  element.ariaLabel = name;
  // A click comes before its control's change, which showing the card afresh would undo.
  element.addEventListener('click', () => element.classList.contains('is-selected') || select(key));

  return {
    element,
    show(source, isSelected) {
      element.classList.toggle('is-selected', isSelected);
      title.ariaCurrent = String(isSelected);
      badge.hidden = !source.isPainted || isSelected;
      paint.hidden = !isSelected;
      clear.disabled = !source.isPainted && source.strokes.length === 0;
      strength.set(source.strength);
      area.set(source.isPainted ? 'painted' : 'everywhere');
    },
  };
}

export class SourceList {
  readonly element = el('div', 'list sources');
  private cards = new Map<number, Card>();
  private selected: Card | undefined;

  constructor(
    private readonly history: History<Mix>,
    private readonly select: (key: number) => void,
  ) {}

  /** Marks the sources that a message is about. */
  mark(sources: readonly Source[]): void {
    for (const [key, { element }] of this.cards)
      element.classList.toggle(
        'is-doubtful',
        sources.some((source) => source?.key === key),
      );
  }

  show(selectedKey: number | undefined): void {
    const cards = new Map<number, Card>();
    for (const source of this.history.state.sources) {
      const card = this.cards.get(source.key) ?? createCard(source, this.history, this.select);
      card.show(source, source.key === selectedKey);
      cards.set(source.key, card);
    }
    if ([...cards.keys()].join() !== [...this.cards.keys()].join())
      this.element.replaceChildren(...[...cards.values()].map((card) => card.element));
    this.cards = cards;
    const selected = selectedKey === undefined ? undefined : cards.get(selectedKey);
    if (selected !== this.selected) selected?.element.scrollIntoView({ block: 'nearest' });
    this.selected = selected;
  }
}
