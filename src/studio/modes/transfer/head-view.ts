import { type Model, spotPosition } from '../../core/model';
import { button, el } from '../../ui/controls';
import { type Marker, Viewport } from '../../viewport/viewport';
import { isComplete, type Side } from './pairs';
import type { State } from './state';

const TITLES = { source: 'Source', target: 'Target' };

export interface HeadActions {
  replace(): void;
  loadPoints(): void;
}

/** One of the two heads, with its numbered points and its buttons. */
export class HeadView {
  readonly viewport: Viewport;
  readonly element: HTMLElement;
  private model: Model | null = null;
  private positions: Float32Array | null = null;

  constructor(
    private readonly side: Side,
    actions: HeadActions,
  ) {
    this.viewport = new Viewport(TITLES[side]);
    const buttons = el(
      'div',
      'head-buttons',
      button(`Replace ${side}…`, () => actions.replace()),
      button('Load points…', () => actions.loadPoints()),
    );
    this.element = el('div', 'head-view', buttons, this.viewport.element);
    this.element.dataset.side = side;
  }

  showHead(model: Model, positions: Float32Array | null): void {
    if (model !== this.model) {
      this.viewport.setModel(model);
      this.viewport.setTitle(`${TITLES[this.side]}: ${model.name}`);
    }
    this.model = model;
    this.positions = positions;
    this.viewport.setPositions(positions);
  }

  showPoints(
    { heads, pairs, current }: State,
    doubtful: ReadonlySet<string> | undefined,
    isVisible: boolean,
  ): void {
    const markers = pairs.flatMap((pair, id): Marker[] => {
      const spot = pair[this.side];
      if (!spot || !isVisible) return [];
      const position = spotPosition(heads[this.side], spot, this.positions ?? undefined);
      const chosen = isComplete(pair) ? 'selected' : 'next';
      const state = id === current ? chosen : doubtful?.has(pair.name) ? 'doubtful' : undefined;
      return [{ id, position, label: String(id + 1), state }];
    });
    this.viewport.setMarkers(markers);
    this.element.classList.toggle('is-awaited', current !== null && !pairs[current][this.side]);
  }
}
