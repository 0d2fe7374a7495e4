// The Deform mode: place landmarks and drag them, and the face follows.
import type { Job } from '../../core/api';
import { History } from '../../core/history';
import { readJsonFile } from '../../core/json';
import { readLandmarkFile } from '../../core/locations';
import type { Mode, Shell } from '../../core/mode';
import { spotPosition, type Model } from '../../core/model';
import { el } from '../../ui/controls';
import { Viewport, type Marker } from '../../viewport/viewport';
import './deform.css';
import { withLandmarkAt } from './edits';
import { isRequest, readLandmarks, savedRequest } from './file';
import { LANDMARK_SHORTCUTS, LandmarkTool } from './landmark-tool';
import { createPanel } from './panel';
import { Preview } from './preview';
import { emptyState, isMoved, jobOf, shownPosition, STILL, withLandmarks, type DeformState } from './state';

class DeformMode implements Mode<DeformState | null> {
  readonly id = 'deform';
  readonly title = 'Deform';
  readonly shortcuts = LANDMARK_SHORTCUTS;
  private readonly viewport = new Viewport('Head');
  readonly viewports = [this.viewport];
  readonly stage = el('div', 'stage', this.viewport.element);
  private readonly controls = createPanel({
    trySmile: () => void this.trySmile().catch((error: unknown) => this.shell.showError(error)),
    addFound: () =>
      this.preview.whenCurrent((face) =>
        this.edit((state) =>
          state.model.landmarks.reduce((all, { name, spot }) => withLandmarkAt(all, face, spot, name), state),
        ),
      ),
    select: (id) => this.tool.select(id),
    deleteSelected: () => this.tool.deleteSelected(),
    resetMotions: () =>
      this.edit((state) =>
        withLandmarks(
          state,
          state.landmarks.map((each) => ({ ...each, displacement: STILL })),
        ),
      ),
    clear: () => this.edit((state) => withLandmarks(state, [])),
    setMirror: (on) => this.tool.setMirror(on),
    preview: (change) => this.history.preview(this.state && { ...this.state, ...change }),
    commit: (change) => (change ? this.edit((state) => ({ ...state, ...change })) : this.history.commit()),
  });
  readonly panel = this.controls.element;
  readonly history = new History<DeformState | null>(null, () => this.update());
  private readonly preview: Preview;
  private readonly tool: LandmarkTool;
  private model: Model | null = null;

  constructor(private readonly shell: Shell) {
    this.preview = new Preview(shell, (face) => {
      this.viewport.setPositions(face.positions);
      this.showMarkers();
      this.showControls();
    });
    this.viewport.tool = this.tool = new LandmarkTool(this.viewport, this.history, this.preview, () => {
      this.showMarkers();
      this.showControls();
    });
  }

  async opening(): Promise<DeformState> {
    const [model, landmarks] = await Promise.all([
      this.shell.openSample('head.obj').then((head) => this.shell.study(head)),
      this.shell.sampleJson('head.landmarks.json'),
    ]);
    return this.read(landmarks, emptyState(model));
  }

  job(): Job | null {
    return this.state?.landmarks.length ? jobOf(this.state) : null;
  }

  async openMeshes([file, ...others]: File[]): Promise<void> {
    if (!file) return;
    this.history.commit(emptyState(await this.shell.study(await this.shell.openMesh(file))));
    if (others.length > 0) this.shell.notify(`Deform works on one mesh, so only ${file.name} was opened.`);
  }

  save(): unknown {
    return this.state && savedRequest(this.state);
  }

  async load(file: File): Promise<void> {
    const { model } = this;
    if (!model) return;
    const json = await readJsonFile(file);
    const request = isRequest(json) ? json : await readLandmarkFile(this.shell, file, model);
    if (model === this.model) this.edit((state) => this.read(request, state));
    this.tool.select(null);
  }

  key(event: KeyboardEvent): boolean {
    return this.tool.key(event);
  }

  private get state(): DeformState | null {
    return this.history.state;
  }

  private edit(change: (state: DeformState) => DeformState): void {
    if (this.state) this.history.commit(change(this.state));
  }

  private read(json: unknown, state: DeformState): DeformState {
    return readLandmarks(json, state, (point) => spotPosition(state.model, this.viewport.nearestSpot(point)));
  }

  private async trySmile(): Promise<void> {
    const smile = await this.shell.sampleJson('smile.landmarks.json');
    if (this.model?.isSample) this.edit((state) => this.read(smile, withLandmarks(state, [])));
  }

  private update(): void {
    const { state } = this;
    if (!state) return;
    const isAnotherMesh = state.model !== this.model;
    if (isAnotherMesh) {
      this.model = state.model;
      this.viewport.setTitle(state.model.fileName);
      this.viewport.setModel(state.model);
    }
    this.preview.follow(state);
    this.tool.select(isAnotherMesh ? null : (this.tool.selected?.id ?? null));
    this.shell.changed();
  }

  private showMarkers(): void {
    const { state } = this;
    if (!state) return;
    const { selected } = this.tool;
    this.viewport.setMarkers(
      state.landmarks.map((landmark): Marker => ({
        id: landmark.id,
        position: shownPosition(state, landmark),
        ...(isMoved(landmark) && { from: landmark.rest }),
        ...(this.preview.face?.doubtful.includes(landmark.id) && { state: 'doubtful' }),
        ...(landmark === selected && { state: 'selected' }),
      })),
    );
  }

  private showControls(): void {
    const { state, tool, preview } = this;
    if (!state) return;
    const selected = tool.selected?.id ?? null;
    const { width: usedWidth = null, doubtful = [] } = preview.face ?? {};
    this.controls.show({ state, selected, mirror: tool.isMirrored, usedWidth, doubtful });
  }
}

export function createDeformMode(shell: Shell): Mode {
  return new DeformMode(shell);
}
