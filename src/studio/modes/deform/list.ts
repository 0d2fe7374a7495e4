// The list of landmarks. Rows are kept between updates, so that focus and scrolling survive a drag.
import { el } from '../../ui/controls';
import { isMoved, titleOf, type DeformState } from './state';

export class LandmarkList {
  readonly element = el('div', 'list deform-list');
  private rows: { button: HTMLButtonElement; name: HTMLElement; motion: HTMLElement }[] = [];
  private ids: number[] = [];
  private selected: number | null = null;

  constructor(private readonly onSelect: (id: number) => void) {
    this.element.setAttribute('role', 'group');
    this.element.setAttribute('aria-label', 'Landmarks');
  }

  show({ landmarks, strength }: DeformState, selected: number | null): void {
    this.ids = landmarks.map(({ id }) => id);
    this.element.hidden = landmarks.length === 0;
    for (const { button } of this.rows.splice(landmarks.length)) button.remove();
    landmarks.forEach((landmark, index) => {
      const { button, name, motion } = this.rows[index] ?? this.addRow();
      const isSelected = landmark.id === selected;
      name.textContent = titleOf(landmark);
      motion.textContent = isMoved(landmark)
        ? formatLength(Math.hypot(...landmark.displacement) * strength)
        : 'pinned';
      button.classList.toggle('is-selected', isSelected);
      button.setAttribute('aria-pressed', String(isSelected));
      // One stop for Tab, however long the list is.
      button.tabIndex = isSelected || (selected === null && index === 0) ? 0 : -1;
      if (isSelected && selected !== this.selected) this.reveal(button);
    });
    this.selected = selected;
  }

  private reveal(button: HTMLElement): void {
    const { element } = this;
    const top = button.offsetTop;
    element.scrollTop = Math.min(
      top,
      Math.max(element.scrollTop, top + button.offsetHeight - element.clientHeight),
    );
    if (element.contains(document.activeElement)) button.focus();
  }

  private addRow(): LandmarkList['rows'][number] {
    const index = this.rows.length;
    const name = el('span', 'deform-name');
    const motion = el('span', 'deform-motion');
    const row = { button: el('button', 'list-item', name, motion), name, motion };
    row.button.addEventListener('click', () => {
      const id = this.ids[index];
      if (id !== undefined) this.onSelect(id);
    });
    this.rows.push(row);
    this.element.append(row.button);
    return row;
  }
}

export function formatLength(length: number): string {
  return String(Number(length.toPrecision(3)));
}
