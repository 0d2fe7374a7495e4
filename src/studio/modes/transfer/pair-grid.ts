import { button, el } from '../../ui/controls';
import { GUIDE_STEPS } from '../../ui/guide-steps';
import { isComplete, type Pair, SIDES } from './pairs';
import type { State } from './state';

const MEANINGS = {
  doubtful: 'disagrees with the others, so check it on both heads',
  complete: 'on both heads',
  source: 'on the source only',
  target: 'on the target only',
  empty: 'not placed',
};

function statusOf(pair: Pair, doubtful: ReadonlySet<string> | undefined): keyof typeof MEANINGS {
  if (isComplete(pair)) return doubtful?.has(pair.name) ? 'doubtful' : 'complete';
  return SIDES.find((side) => pair[side]) ?? 'empty';
}

/** A numbered button for each pair, which shows how far it is and selects it. */
export class PairGrid {
  readonly element = Object.assign(el('div', 'pair-grid'), { role: 'group', ariaLabel: 'Landmark pairs' });
  private readonly chips: HTMLButtonElement[] = [];

  constructor(private readonly choose: (index: number) => void) {}

  show({ pairs, current }: State, doubtful: ReadonlySet<string> | undefined): void {
    for (const chip of this.chips.splice(pairs.length)) chip.remove();
    pairs.forEach((pair, index) => {
      const chip = (this.chips[index] ??= this.element.appendChild(
        button(`${index + 1}`, () => this.choose(index)),
      ));
      const status = statusOf(pair, doubtful);
      chip.dataset.status = status;
      chip.ariaPressed = String(index === current);
      chip.title = `${GUIDE_STEPS.at(index)?.title ?? pair.name}: ${MEANINGS[status]}`;
    });
  }
}
