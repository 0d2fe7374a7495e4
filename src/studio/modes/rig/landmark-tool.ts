// Dragging the landmarks where a guess was off, and placing the first ones where no face was found.
import type { History } from '../../core/history';
import { type NamedSpot, type Spot, spotPosition } from '../../core/model';
import { button } from '../../ui/controls';
import { GuideBar } from '../../ui/guide-bar';
import { GUIDE_STEPS, type GuideStep, spoken } from '../../ui/guide-steps';
import type { Gesture, Marker, Pointer, Tool, Viewport } from '../../viewport/viewport';
import { needsPoints, type RigState, STARTING_POINTS, withPoints } from './state';

export class LandmarkTool implements Tool {
  /** The name of the landmark that a click moves. */
  selected: string | null = null;
  /** Those that the server used last. The user's lie over them. */
  found: readonly NamedSpot[] = [];
  readonly guide: GuideBar;
  private readonly reset = button('Reset', () => this.history.commit({ ...this.state, points: [] }), 'quiet');
  private readonly done: HTMLButtonElement;

  constructor(
    private readonly viewport: Viewport,
    private readonly history: History<RigState | null>,
    private readonly onSelect: () => void,
    finish: () => void,
  ) {
    this.reset.title = 'Go back to the landmarks that were found';
    this.done = button('Done', finish, 'primary');
    this.guide = new GuideBar(this.reset, this.done);
  }

  down({ marker, isOnMarker }: Pointer): Gesture | null {
    if (marker === null) return null;
    const { name } = this.landmarks[marker];
    return {
      move: ({ skinSpot }) => {
        this.selected = name;
        if (skinSpot) this.history.preview(this.stateWith(name, skinSpot));
      },
      end: (pointer, moved) => {
        const choosesIt = !this.awaited && (this.selected === null || (isOnMarker && name !== this.selected));
        if (moved) this.history.commit();
        else if (choosesIt) this.select(name);
        else this.click(pointer);
      },
    };
  }

  click({ skinSpot }: Pointer): void {
    const name = this.awaited?.name ?? this.selected;
    if (name !== null && skinSpot) this.history.commit(this.stateWith(name, skinSpot));
    else this.select(null);
  }

  select(name: string | null): void {
    this.selected = name;
    this.onSelect();
  }

  step(by: number): void {
    const { landmarks } = this;
    const index = landmarks.findIndex(({ name }) => name === this.selected);
    this.select(landmarks.at((index < 0 && by < 0 ? -1 : index + by) % landmarks.length)?.name ?? null);
  }

  show(doubtful: readonly string[]): void {
    const { state, awaited, selected } = this;
    const placed = new Set(state.points.map(({ name }) => name));
    this.viewport.setMarkers(
      this.landmarks.map(({ name, spot }, id): Marker => ({
        id,
        position: spotPosition(state.model, spot),
        state:
          name === selected
            ? 'selected'
            : placed.has(name)
              ? 'placed'
              : doubtful.includes(name)
                ? 'doubtful'
                : undefined,
      })),
    );
    this.reset.disabled = placed.size === 0;
    this.done.hidden = awaited !== undefined;
    const step = awaited ?? GUIDE_STEPS.find(({ name }) => name === selected);
    this.guide.element.dataset.landmark = awaited?.name ?? selected ?? '';
    this.guide.show(
      step,
      awaited
        ? [
            `${placed.size + 1} of ${STARTING_POINTS}: ${awaited.title}`,
            awaited.advice,
            'Drag to turn the head and scroll to zoom in, then click it.',
          ]
        : selected === null
          ? [
              'Landmarks',
              'Those that you move stay put, and guide the others.',
              'Drag any that is off its place.',
            ]
          : [
              step?.title ?? spoken(selected),
              step?.advice ?? 'Left and right are the character’s own.',
              'Drag it, or click where it belongs. Scroll to zoom in.',
            ],
    );
  }

  private get state(): RigState {
    return this.history.state as RigState;
  }

  private get landmarks(): readonly NamedSpot[] {
    return withPoints(this.found, this.state.points);
  }

  private get awaited(): GuideStep | undefined {
    const { state } = this;
    return needsPoints(state)
      ? GUIDE_STEPS.find((step) => !state.points.some(({ name }) => name === step.name))
      : undefined;
  }

  private stateWith(name: string, spot: Spot): RigState {
    return { ...this.state, points: withPoints(this.state.points, [{ name, spot }]) };
  }
}
