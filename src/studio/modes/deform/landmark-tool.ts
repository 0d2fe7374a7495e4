// Placing, selecting, moving and deleting landmarks.
import type { History } from '../../core/history';
import type { Vec3 } from '../../core/model';
import { addScaled } from '../../core/vector';
import type { Gesture, Pointer, Tool, Viewport } from '../../viewport/viewport';
import { landmarkAt, mover, snapped, symmetricSpot, twinOf, withLandmarkAt, withTwin } from './edits';
import type { Preview } from './preview';
import { shownPosition, STILL, withLandmarks, type DeformState, type Landmark } from './state';

/** As a share of the head's size. */
const NUDGE = 0.001;
const NUDGE_KEYS: Partial<Record<string, readonly ['right' | 'up' | 'toward', number]>> = {
  ArrowLeft: ['right', -1],
  ArrowRight: ['right', 1],
  ArrowDown: ['up', -1],
  ArrowUp: ['up', 1],
  PageDown: ['toward', -1],
  PageUp: ['toward', 1],
};

export const LANDMARK_SHORTCUTS = [
  { keys: 'Alt+click', action: 'Place a landmark on a lash, hair or glasses, not on the skin behind' },
  { keys: '[ ]', action: 'Select the previous or next landmark' },
  { keys: 'Arrows', action: 'Nudge it across the view; further with Shift' },
  { keys: 'Page Up, Page Down', action: 'Nudge it towards you or away' },
  { keys: 'Delete', action: 'Delete it' },
  { keys: 'Escape', action: 'Select nothing' },
  { keys: 'M', action: 'Mirror on or off' },
];

export class LandmarkTool implements Tool {
  private selectedId: number | null = null;
  private mirror = true;

  /** `onChange` hears of the selection and the mirror, which are no part of the history. */
  constructor(
    private readonly viewport: Viewport,
    private readonly history: History<DeformState | null>,
    private readonly preview: Preview,
    private readonly onChange: () => void,
  ) {}

  get selected(): Landmark | undefined {
    return this.history.state?.landmarks.find(({ id }) => id === this.selectedId);
  }

  get isMirrored(): boolean {
    return this.mirror;
  }

  select(id: number | null): void {
    this.selectedId = id;
    this.onChange();
  }

  setMirror(on: boolean): void {
    this.mirror = on;
    this.onChange();
  }

  click(pointer: Pointer): void {
    const hit = pointer.event.altKey ? pointer.spot : pointer.skinSpot;
    const { viewport, mirror } = this;
    const model = this.history.state?.model;
    if (!hit || !model) {
      this.select(null);
      return;
    }
    const spot = snapped(viewport, model, mirror ? symmetricSpot(viewport, model, hit) : hit);
    this.preview.whenCurrent((face) => {
      if (face.state.model !== model) return;
      const state = withLandmarkAt(face.state, face, spot);
      const landmark = landmarkAt(state, spot);
      if (!landmark) return;
      this.history.commit(mirror ? withTwin(viewport, state, face, landmark) : state);
      this.preview.keepFace();
      this.select(landmark.id);
    });
  }

  down({ marker, event }: Pointer): Gesture | null {
    if (marker === null) return null;
    this.select(marker);
    let expected = this.history.state;
    const move = this.selectionMover();
    if (!expected || !this.selected || !move) return null;
    const through = shownPosition(expected, this.selected);
    const grip = this.viewport.dragPoint(event, through);
    return {
      move: (pointer) => {
        // A deletion by keyboard ends the drag.
        if (this.history.state !== expected) return;
        expected = move(addScaled(this.viewport.dragPoint(pointer.event, through), grip, -1));
        this.history.preview(expected);
      },
      end: () => this.history.commit(),
    };
  }

  key(event: KeyboardEvent): boolean {
    const nudge = NUDGE_KEYS[event.key];
    if (nudge) {
      if (!this.selected) return false;
      this.nudge(this.viewport.viewAxes()[nudge[0]], nudge[1] * (event.shiftKey ? 5 : 1));
    } else if (event.key === '[' || event.key === ']') this.selectNeighbour(event.key === ']' ? 1 : -1);
    else if (event.key.toLowerCase() === 'm') this.setMirror(!this.mirror);
    else if (this.selected && (event.key === 'Delete' || event.key === 'Backspace')) this.deleteSelected();
    else if (this.selected && event.key === 'Escape') this.select(null);
    else return false;
    return true;
  }

  deleteSelected(): void {
    const { selected } = this;
    const { state } = this.history;
    if (!state || !selected) return;
    const twin = this.mirror ? twinOf(this.viewport, state, selected) : undefined;
    const kept = state.landmarks.filter((each) => each !== selected && each !== twin);
    this.history.commit(withLandmarks(state, kept));
  }

  /** The function that moves the selected landmark, and with mirroring its twin, which is made if need be. */
  private selectionMover(): ((offset: Vec3) => DeformState) | null {
    const { viewport, selected, mirror } = this;
    const { state } = this.history;
    const { face } = this.preview;
    if (!state || !selected) return null;
    return mover(
      viewport,
      mirror && face ? withTwin(viewport, state, face, selected) : state,
      selected,
      mirror,
    );
  }

  private nudge(direction: Vec3, steps: number): void {
    const { state } = this.history;
    const move = this.selectionMover();
    if (state && move)
      this.history.commit(move(addScaled(STILL, direction, steps * NUDGE * state.model.frame.size)));
  }

  private selectNeighbour(step: 1 | -1): void {
    const landmarks = this.history.state?.landmarks ?? [];
    const index = landmarks.findIndex(({ id }) => id === this.selectedId);
    const next = index < 0 && step < 0 ? -1 : (index + step) % landmarks.length;
    this.select(landmarks.at(next)?.id ?? null);
  }
}
