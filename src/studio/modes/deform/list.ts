// The list of landmarks. Rows are kept between updates, so that focus and scrolling survive a drag.
import { el, nameLabel } from '../../ui/controls';
import { isMoved, titleOf, type DeformState } from './state';

const STEPS: Partial<Record<string, number>> = {
  ArrowUp: -1,
  ArrowLeft: -1,
  ArrowDown: 1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

export class LandmarkList {
  readonly element = el('div', 'list deform-list');
  private rows: { button: HTMLButtonElement; name: HTMLElement; motion: HTMLElement }[] = [];
  private ids: number[] = [];
  private selected: number | null = null;

  constructor(private readonly onSelect: (id: number) => void) {
    this.element.setAttribute('role', 'group');
    this.element.setAttribute('aria-label', 'Landmarks');
    // In the list, arrows choose a landmark. Elsewhere they move it.
    this.element.addEventListener('keydown', (event) => {
      const index = this.rows.findIndex(({ button }) => button === event.target);
      const step = STEPS[event.key];
      if (step === undefined) return;
      event.preventDefault();
      this.onSelect(this.ids[Math.min(Math.max(index + step, 0), this.ids.length - 1)]);
    });
  }

  show({ landmarks, strength }: DeformState, selected: number | null, doubtful: readonly number[]): void {
    this.ids = landmarks.map(({ id }) => id);
    this.element.hidden = landmarks.length === 0;
    for (const { button } of this.rows.splice(landmarks.length)) button.remove();
    landmarks.forEach((landmark, index) => {
      const { button, name, motion } = this.rows[index] ?? this.addRow();
      const isSelected = landmark.id === selected;
      if (name.textContent !== titleOf(landmark)) name.replaceChildren(nameLabel(titleOf(landmark)));
      button.classList.toggle('is-doubtful', doubtful.includes(landmark.id));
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
