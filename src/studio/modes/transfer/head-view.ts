import { type Model, spotPosition } from '../../core/model';
import { button, el } from '../../ui/controls';
import { type Marker, type ViewOptions, Viewport } from '../../viewport/viewport';
import { isBegun, isComplete, type Side } from './pairs';
import type { State } from './state';

const TITLES = { source: 'Source', target: 'Target' };

/** With more points than this, their numbers would hide the face, so only those that matter now have one. */
const MOST_NUMBERED = 40;

interface HeadActions {
  replace(): void;
  loadPoints(): void;
}

/** Its markers ride on the posed face, and go back with it while "before" is on. */
class HeadViewport extends Viewport {
  private isBefore = false;
  private markersAt: (isAtRest: boolean) => Marker[] = () => [];

  followMarkers(markersAt: (isAtRest: boolean) => Marker[]): void {
    this.markersAt = markersAt;
    this.setMarkers(markersAt(this.isBefore));
  }

  override setOptions(options: ViewOptions): void {
    super.setOptions(options);
    if (options.before === this.isBefore) return;
    this.isBefore = options.before;
    this.followMarkers(this.markersAt);
  }
}

/** One of the two heads, with its numbered points and its buttons. */
export class HeadView {
  readonly viewport: HeadViewport;
  readonly element: HTMLElement;
  private model: Model | null = null;
  private positions: Float32Array | null = null;

  constructor(
    private readonly side: Side,
    actions: HeadActions,
  ) {
    this.viewport = new HeadViewport(TITLES[side]);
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
    this.element.classList.toggle('is-posed', positions !== null);
  }

  showPoints(
    { heads, pairs, current }: State,
    doubtful: ReadonlySet<string> | undefined,
    isVisible: boolean,
  ): void {
    const isCrowded = pairs.filter(isBegun).length > MOST_NUMBERED;
    const markersAt = (isAtRest: boolean): Marker[] =>
      pairs.flatMap((pair, id): Marker[] => {
        const spot = pair[this.side];
        if (!spot || !isVisible) return [];
        const position = spotPosition(
          heads[this.side],
          spot,
          (isAtRest ? null : this.positions) ?? undefined,
        );
        const chosen = isComplete(pair) ? 'selected' : 'next';
        const state = id === current ? chosen : doubtful?.has(pair.name) ? 'doubtful' : undefined;
        return [{ id, position, label: isCrowded && !state ? '' : String(id + 1), state }];
      });
    this.viewport.followMarkers(markersAt);
    this.element.classList.toggle('is-awaited', current !== null && !pairs[current][this.side]);
  }
}
