import { leftOf } from '../../core/frame';
import type { History } from '../../core/history';
import { type Spot, spotPosition } from '../../core/model';
import type { Gesture, Pointer, Tool, Viewport } from '../../viewport/viewport';
import { isComplete, nextOpen, type Pairs, type Side, twinName, unusedName, withPoint } from './pairs';
import type { State } from './state';

/** Places, selects and drags the points on one head. */
export class PointTool implements Tool {
  constructor(
    private readonly side: Side,
    private readonly viewport: Viewport,
    private readonly history: History<State | null>,
    private readonly isMirrored: () => boolean,
  ) {}

  down({ marker, isOnMarker }: Pointer): Gesture | null {
    if (marker === null) return null;
    const { name } = this.state.pairs[marker];
    return {
      move: ({ skinSpot }) => {
        if (skinSpot) this.history.preview({ ...this.state, pairs: this.pairsWith(name, skinSpot) });
      },
      end: ({ skinSpot }, moved) => {
        if (moved) return this.history.commit();
        // While a pair is chosen a click places it, however near. Only another pair's very dot chooses that one,
        // and not even that where a point is awaited: lids lie close enough to the eye's corners to be under theirs.
        const { current, pairs } = this.state;
        const places = current !== null && (marker === current || !isOnMarker || !pairs[current][this.side]);
        if (places && skinSpot) this.place(skinSpot);
        else this.history.amend({ ...this.state, current: marker });
      },
    };
  }

  click({ skinSpot }: Pointer): void {
    if (skinSpot) this.place(skinSpot);
  }

  private get state(): State {
    return this.history.state as State;
  }

  private place(spot: Spot): void {
    const { state } = this;
    const name = state.current === null ? this.newName(spot) : state.pairs[state.current].name;
    const pairs = this.pairsWith(name, spot);
    const index = pairs.findIndex((pair) => pair.name === name);
    // The guide moves on when a pair gets its second point. One that is being corrected stays chosen for its other head.
    const isCorrection = state.current !== null && isComplete(state.pairs[state.current]);
    const current = isComplete(pairs[index]) && !isCorrection ? nextOpen(pairs, index) : index;
    this.history.commit({ ...state, pairs, current });
  }

  private newName(spot: Spot): string {
    const { pairs, heads } = this.state;
    const name = unusedName(pairs);
    if (!this.isMirrored() || !this.viewport.mirrorSpot(spot)) return name;
    return `${name}_${leftOf(heads[this.side].frame, spotPosition(heads[this.side], spot)) > 0 ? 'left' : 'right'}`;
  }

  private pairsWith(name: string, spot: Spot): Pairs {
    const pairs = withPoint(this.state.pairs, name, this.side, spot);
    const twin = this.isMirrored() ? twinName(name) : null;
    const opposite = twin && this.viewport.mirrorSpot(spot);
    return twin && opposite ? withPoint(pairs, twin, this.side, opposite) : pairs;
  }
}
