// The Deform mode: place landmarks and drag them, and the face follows.
import type { Job } from '../../core/api';
import { History } from '../../core/history';
import type { Mode, Shell } from '../../core/mode';
import { spotPosition, type Model, type Vec3 } from '../../core/model';
import { el } from '../../ui/controls';
import { Viewport, type Gesture, type Marker, type Pointer } from '../../viewport/viewport';
import './deform.css';
import { landmarkAt, mover, symmetricVertex, twinOf, withLandmarkAt, withTwin } from './edits';
import { readLandmarks, savedRequest } from './file';
import { createPanel } from './panel';
import { Preview, type Face } from './preview';
import { skinVertex } from './skin';
import {
  addScaled,
  emptyState,
  isMoved,
  jobOf,
  shownPosition,
  STILL,
  withLandmarks,
  type DeformState,
  type Landmark,
} from './state';

const MAX_FILE_MEGABYTES = 16;
/** As a share of the mesh's size. */
const NUDGE = 0.001;
const NUDGE_KEYS: Partial<Record<string, readonly ['right' | 'up' | 'toward', number]>> = {
  ArrowLeft: ['right', -1],
  ArrowRight: ['right', 1],
  ArrowDown: ['up', -1],
  ArrowUp: ['up', 1],
  PageDown: ['toward', -1],
  PageUp: ['toward', 1],
};

class DeformMode implements Mode {
  readonly id = 'deform';
  readonly title = 'Deform';
  readonly formats = ['obj', 'glb', 'gltf', 'ply', 'stl', 'json'];
  readonly shortcuts = [
    { keys: 'Alt+click', action: 'Place a landmark on a lash, eye or tooth, not on the skin beside it' },
    { keys: '[ ]', action: 'Select the previous or next landmark' },
    { keys: 'Arrows', action: 'Nudge it across the view; further with Shift' },
    { keys: 'Page Up, Page Down', action: 'Nudge it towards you or away' },
    { keys: 'Delete', action: 'Delete it' },
    { keys: 'Escape', action: 'Select nothing' },
    { keys: 'M', action: 'Mirror on or off' },
  ];
  private readonly viewport = new Viewport('Head');
  readonly viewports = [this.viewport];
  readonly stage = el('div', 'stage', this.viewport.element);
  private readonly controls = createPanel({
    trySmile: () => void this.trySmile().catch((error: unknown) => this.shell.showError(error)),
    select: (id) => this.select(id),
    deleteSelected: () => this.deleteSelected(),
    resetMotions: () =>
      this.edit((state) =>
        withLandmarks(
          state,
          state.landmarks.map((each) => ({ ...each, displacement: STILL })),
        ),
      ),
    clear: () => this.edit((state) => withLandmarks(state, [])),
    setMirror: (on) => this.setMirror(on),
    preview: (change) => this.history.preview(this.state && { ...this.state, ...change }),
    commit: (change) => (change ? this.edit((state) => ({ ...state, ...change })) : this.history.commit()),
  });
  readonly panel = this.controls.element;
  readonly history = new History<DeformState | null>(null, () => this.update());
  private readonly preview: Preview;
  private model: Model | null = null;
  private face: Face | null = null;
  private selectedId: number | null = null;
  private mirror = true;

  constructor(private readonly shell: Shell) {
    this.preview = new Preview(shell, (face) => {
      this.face = face;
      this.viewport.setPositions(face.positions);
      this.showControls();
    });
    this.viewport.tool = { down: (pointer) => this.grab(pointer), click: (pointer) => this.place(pointer) };
  }

  async start(): Promise<void> {
    const [model, landmarks] = await Promise.all([
      this.shell.openSample('head.obj'),
      this.shell.sampleJson('head.landmarks.json'),
    ]);
    this.history.reset(this.read(landmarks, emptyState(model)));
  }

  job(): Job | null {
    return this.state?.landmarks.length ? jobOf(this.state) : null;
  }

  async openMeshes([file, ...others]: File[]): Promise<void> {
    if (!file) return;
    const model = await this.shell.openMesh(file);
    if (this.state) this.history.commit(emptyState(model));
    else this.history.reset(emptyState(model));
    if (others.length > 0) this.shell.notify(`Deform works on one mesh, so only ${file.name} was opened.`);
  }

  save(): unknown {
    return this.state && savedRequest(this.state);
  }

  async load(file: File): Promise<void> {
    if (file.size > MAX_FILE_MEGABYTES * 2 ** 20)
      throw new Error(
        `${file.name} is over ${String(MAX_FILE_MEGABYTES)} MiB, too large for a file of landmarks.`,
      );
    const json: unknown = await new Response(file).json().catch((error: unknown) => {
      throw new Error(`${file.name} is not JSON in UTF-8 (${String(error)}).`);
    });
    this.edit((state) => this.read(json, state));
    this.select(null);
  }

  key(event: KeyboardEvent): boolean {
    if (event.ctrlKey || event.metaKey) return false;
    const nudge = NUDGE_KEYS[event.key];
    if (nudge) {
      if (!this.selected) return false;
      this.nudge(addScaled(STILL, this.viewport.viewAxes()[nudge[0]], nudge[1] * (event.shiftKey ? 5 : 1)));
    } else if (event.key === '[' || event.key === ']') this.selectNeighbour(event.key === ']' ? 1 : -1);
    else if (event.key.toLowerCase() === 'm') this.setMirror(!this.mirror);
    else if (this.selected && (event.key === 'Delete' || event.key === 'Backspace')) this.deleteSelected();
    else if (this.selected && event.key === 'Escape') this.select(null);
    else return false;
    return true;
  }

  private get state(): DeformState | null {
    return this.history.state;
  }

  private get selected(): Landmark | undefined {
    return this.state?.landmarks.find(({ id }) => id === this.selectedId);
  }

  private edit(change: (state: DeformState) => DeformState): void {
    if (this.state) this.history.commit(change(this.state));
  }

  private read(json: unknown, state: DeformState): DeformState {
    const { model } = state;
    return readLandmarks(json, state, (point) =>
      model.triangles.length > 0 ? spotPosition(model, this.viewport.nearestSpot(point)) : point,
    );
  }

  private async trySmile(): Promise<void> {
    const smile = await this.shell.sampleJson('smile.landmarks.json');
    if (this.model?.isSample) this.edit((state) => this.read(smile, withLandmarks(state, [])));
  }

  private place({ spot, event }: Pointer): void {
    const { viewport, model, mirror } = this;
    if (!spot || !model) {
      this.select(null);
      return;
    }
    const meant = skinVertex(model, mirror ? symmetricVertex(viewport, model, spot.vertex) : spot.vertex);
    const vertex = event.altKey ? spot.vertex : meant;
    this.preview.whenCurrent((face) => {
      if (face.state.model !== model) return;
      const state = withLandmarkAt(face.state, face, vertex);
      const landmark = landmarkAt(state, vertex);
      if (!landmark) return;
      this.history.commit(mirror ? withTwin(viewport, state, face, landmark) : state);
      this.preview.keepFace();
      this.select(landmark.id);
    });
  }

  /** The function that moves the selected landmark, and with mirroring its twin, which is made if need be. */
  private selectionMover(): ((offset: Vec3) => DeformState) | null {
    const { viewport, state, selected, face, mirror } = this;
    if (!state || !selected) return null;
    const paired =
      mirror && face?.state.model === state.model ? withTwin(viewport, state, face, selected) : state;
    return mover(viewport, paired, selected, mirror);
  }

  private grab({ marker, event }: Pointer): Gesture | null {
    if (marker === null) return null;
    this.select(marker);
    let expected = this.state;
    const move = this.selectionMover();
    if (!expected || !this.selected || !move) return null;
    const through = shownPosition(expected, this.selected);
    const grip = this.viewport.dragPoint(event, through);
    return {
      move: (pointer) => {
        // An undo or a deletion by keyboard ends the drag.
        if (this.state !== expected) return;
        expected = move(addScaled(this.viewport.dragPoint(pointer.event, through), grip, -1));
        this.history.preview(expected);
      },
      end: () => this.history.commit(),
    };
  }

  private nudge(direction: Vec3): void {
    const move = this.selectionMover();
    if (move) this.edit(({ model }) => move(addScaled(STILL, direction, NUDGE * model.size)));
  }

  private deleteSelected(): void {
    const { selected } = this;
    if (!selected) return;
    this.edit((state) => {
      const twin = this.mirror ? twinOf(this.viewport, state, selected) : undefined;
      return withLandmarks(
        state,
        state.landmarks.filter((each) => each !== selected && each !== twin),
      );
    });
  }

  private select(id: number | null): void {
    this.selectedId = id;
    this.showMarkers();
    this.showControls();
  }

  private selectNeighbour(step: 1 | -1): void {
    const landmarks = this.state?.landmarks ?? [];
    const index = landmarks.findIndex(({ id }) => id === this.selectedId);
    const next = index < 0 && step < 0 ? -1 : (index + step) % landmarks.length;
    this.select(landmarks.at(next)?.id ?? null);
  }

  private setMirror(on: boolean): void {
    this.mirror = on;
    this.showControls();
  }

  private update(): void {
    const { state } = this;
    if (!state) return;
    if (state.model !== this.model) {
      this.model = state.model;
      this.face = this.selectedId = null;
      this.viewport.setTitle(state.model.fileName);
      this.viewport.setModel(state.model);
    }
    this.preview.follow(state);
    this.select(this.selected?.id ?? null);
    this.shell.changed();
  }

  private showMarkers(): void {
    const { state } = this;
    if (!state) return;
    this.viewport.setMarkers(
      state.landmarks.map((landmark): Marker => ({
        id: landmark.id,
        position: shownPosition(state, landmark),
        ...(isMoved(landmark) && { from: landmark.rest }),
        ...(landmark.id === this.selectedId && { state: 'selected' }),
      })),
    );
  }

  private showControls(): void {
    const { state, selectedId: selected, mirror } = this;
    if (state) this.controls.show({ state, selected, mirror, usedWidth: this.face?.width ?? null });
  }
}

export function createDeformMode(shell: Shell): Mode {
  return new DeformMode(shell);
}
