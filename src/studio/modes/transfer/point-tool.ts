import type { History } from '../../core/history';
import { type Spot, spotPosition } from '../../core/model';
import { skinSpot } from '../../viewport/skin';
import type { Gesture, Pointer, Tool, Viewport } from '../../viewport/viewport';
import { isComplete, nextOpen, type Pairs, type Side, twinName, unusedName, withPoint } from './pairs';
import type { State } from './state';

/** Places, selects and drags the points on one head. */
export class PointTool implements Tool {
  constructor(
    private readonly side: Side,
    private readonly viewport: Viewport,
    private readonly history: History<State>,
    private readonly isMirrored: () => boolean,
  ) {}

  down({ marker, spot: pressed }: Pointer): Gesture | null {
    if (marker === null) return null;
    const { name } = this.history.state.pairs[marker];
    return {
      move: ({ spot }) => {
        if (spot) this.history.preview({ ...this.history.state, pairs: this.pairsWith(name, spot) });
      },
      end: (_pointer, moved) => {
        const { state } = this.history;
        const isAwaited = state.current !== null && !state.pairs[state.current][this.side];
        if (moved) this.history.commit();
        // Lids lie so close to the eye's corners that their markers would take the click.
        else if (isAwaited && pressed) this.place(pressed);
        else this.history.preview({ ...state, current: marker });
      },
    };
  }

  click({ spot }: Pointer): void {
    if (spot) this.place(spot);
  }

  private place(spot: Spot): void {
    const { state } = this.history;
    const name = state.current === null ? this.newName(spot) : state.pairs[state.current].name;
    const pairs = this.pairsWith(name, spot);
    const index = pairs.findIndex((pair) => pair.name === name);
    this.history.commit({
      ...state,
      pairs,
      current: isComplete(pairs[index]) ? nextOpen(pairs, index) : index,
    });
  }

  private newName(spot: Spot): string {
    const { pairs, heads } = this.history.state;
    const name = unusedName(pairs);
    if (!this.isMirrored() || !this.viewport.mirrorSpot(spot)) return name;
    return `${name}_${spotPosition(heads[this.side], spot)[0] > 0 ? 'left' : 'right'}`;
  }

  private pairsWith(name: string, hit: Spot): Pairs {
    const head = this.history.state.heads[this.side];
    const { toward } = this.viewport.viewAxes();
    const spot = skinSpot(head, hit, toward);
    const pairs = withPoint(this.history.state.pairs, name, this.side, spot);
    const twin = this.isMirrored() ? twinName(name) : null;
    const opposite = twin && this.viewport.mirrorSpot(spot);
    return twin && opposite ? withPoint(pairs, twin, this.side, skinSpot(head, opposite, toward)) : pairs;
  }
}
