// The Rig mode: drop a character, and it comes back with a face rig and plays a performance.
import { copyOf, type Job } from '../../core/api';
import { History } from '../../core/history';
import type { Latest } from '../../core/latest';
import type { Mode, Shell } from '../../core/mode';
import { type Model, type Spot, type Vec3, vertexPosition } from '../../core/model';
import { hasFaces } from '../../core/opening';
import { addShape } from '../../core/shapes';
import { button, el } from '../../ui/controls';
import { icon } from '../../ui/icons';
import { Viewport } from '../../viewport/viewport';
import { asTakeOrLandmarks, readLandmarks, savedRequest } from './file';
import { LandmarkTool } from './landmark-tool';
import { Panel } from './panel';
import { PERFORMED_SHAPES, performanceFile } from './performance';
import { Player } from './player';
import { type Finding, type Flaw, rig, type Rigged } from './result';
import './rig.css';
import { Sliders } from './sliders';
import { jobOf, needsPoints, rigsAlike, type RigState, stateFor } from './state';
import { readTake, type Take } from './take';

const SAMPLE = 'character.glb';

class RigMode implements Mode<RigState | null> {
  readonly id = 'rig';
  readonly title = 'Rig';
  readonly shortcuts = [
    { keys: 'Space', action: 'Play or pause' },
    { keys: 'L', action: 'Adjust landmarks' },
    { keys: '[ ]', action: 'Previous or next shape, or landmark' },
  ];
  readonly history = new History<RigState | null>(null, () => this.update());
  private readonly viewport = new Viewport('');
  readonly viewports = [this.viewport];
  private readonly tool = new LandmarkTool(
    this.viewport,
    this.history,
    () => this.draw(),
    () => this.adjust(false),
  );
  private readonly player = new Player({
    pose: (weights) => this.pose(weights),
    chooseTake: () => this.choose('data', (file) => this.loadTake(file)),
    removeTake: () => this.change({ take: null }),
  });
  private readonly sliders = new Sliders({
    slide: (index, weight) => this.hold(this.weights.with(index, weight)),
    solo: (index) => this.solo(index),
  });
  private readonly controls = new Panel(
    {
      change: (change) => this.change(change),
      adjust: (on) => this.adjust(on),
      pointAt: (finding, flaw) => this.pointAt(finding, flaw),
      rest: () => this.solo(-1),
    },
    this.sliders.element,
  );
  readonly panel = this.controls.element;
  private readonly welcome = el(
    'div',
    'rig-welcome',
    icon('face'),
    el('h2', '', 'Drop a character'),
    el('p', 'hint', 'A GLB, VRM, FBX or OBJ. It comes back rigged, and alive.'),
    el(
      'div',
      'row',
      button('Choose a file…', () => this.choose('meshes', (file) => this.openMeshes([file])), 'primary'),
      button('Try the sample', () =>
        this.report(
          this.shell.busy('Opening the sample', async () => this.begin(await this.shell.openSample(SAMPLE))),
        ),
      ),
    ),
  );
  private readonly scene = el(
    'div',
    'stage-with-bar rig-stage',
    this.viewport.element,
    this.player.element,
    this.tool.guide.element,
  );
  readonly stage = el('div', 'stage', this.welcome, this.scene);

  private readonly rigs: Latest<Rigged>;
  private readonly takes: Latest<{ take: Take; file: File | null }>;
  /** The state that the rig and the take were last asked for. */
  private asked: RigState | null = null;
  private rigged: Rigged | null = null;
  private shown: Model | null = null;
  private weights: Float32Array = new Float32Array();
  private finding: Finding | null = null;
  private flaw: Flaw | undefined;
  private wantsLandmarks = false;

  constructor(private readonly shell: Shell) {
    this.rigs = shell.follow(
      'Rigging the face',
      (rigged) => this.showRig(rigged),
      () => this.dropRig(),
    );
    this.takes = shell.follow('Reading the take', ({ take, file }) => this.showTake(take, file));
  }

  opening(): Promise<null> {
    return Promise.resolve(null);
  }

  job(): Job | null {
    return this.state && !needsPoints(this.state) ? jobOf(this.state) : null;
  }

  async openMeshes([file, ...others]: File[]): Promise<void> {
    await this.begin(await this.shell.openMesh(file));
    if (others.length > 0) this.shell.notify(`Rig works on one character, so only ${file.name} was opened.`);
  }

  save(): unknown {
    return this.state && savedRequest(this.state);
  }

  async load(file: File): Promise<void> {
    const model = this.state?.model;
    if (!model) throw new Error('Open a character first.');
    await asTakeOrLandmarks(
      () => this.loadTake(file),
      () => this.loadLandmarks(file, model),
    );
  }

  key({ key }: KeyboardEvent): boolean {
    if (!this.state) return false;
    if (key === '[' || key === ']') this.step(key === ']' ? 1 : -1);
    else if (key.toLowerCase() === 'l') this.adjust(!this.wantsLandmarks);
    else if (key === ' ' && !this.isAdjusting) this.player.toggle();
    else if (key === 'Escape' && this.isAdjusting) this.tool.select(null);
    else return false;
    return true;
  }

  private get state(): RigState | null {
    return this.history.state;
  }

  private get isAdjusting(): boolean {
    return this.state !== null && (this.wantsLandmarks || needsPoints(this.state));
  }

  private report(work: Promise<void>, fileName?: string): void {
    work.catch((error: unknown) => this.shell.showError(error, fileName));
  }

  private choose(kind: 'meshes' | 'data', use: (file: File) => Promise<void>): void {
    void this.shell.chooseFiles(kind).then(([file]) => file && this.report(use(file), file.name));
  }

  private change(change: Partial<RigState>): void {
    if (this.state) this.history.commit({ ...this.state, ...change });
  }

  private async begin(model: Model): Promise<void> {
    if (!hasFaces(model)) throw new Error(`${model.fileName} has only points. A rig needs a surface.`);
    await this.shell.study(model);
    this.history.commit(stateFor(model, this.state?.take ?? null));
  }

  /** It is tried first, so that a file that is no take never enters the state. The rig may not have come yet. */
  private async loadTake(file: File): Promise<void> {
    const take = await copyOf(file);
    await readTake(take, this.rigged?.shapes.map(({ name }) => name) ?? PERFORMED_SHAPES);
    this.change({ take });
  }

  private async loadLandmarks(file: File, model: Model): Promise<void> {
    const { wantsLandmarks } = this;
    // Positions are looked up on the character as it came, which is the one that shows its landmarks.
    this.adjust(true);
    try {
      const nearestSpot = (point: Vec3): Spot => this.viewport.nearestSpot(point);
      const change = await readLandmarks(this.shell, file, { model, nearestSpot });
      if (model === this.state?.model) this.change(change);
    } catch (error) {
      this.adjust(wantsLandmarks);
      throw error;
    }
  }

  /** Asks for what a change has made stale. A drag asks for nothing until it ends. */
  private update(): void {
    const { asked } = this;
    const state = (this.asked = this.history.settled);
    if (state?.model !== asked?.model) {
      this.rigs.clear();
      this.wantsLandmarks = false;
      this.tool.selected = null;
      this.tool.found = state?.model.landmarks ?? [];
      this.dropRig();
    }
    if (state && !(asked && rigsAlike(state, asked))) {
      if (needsPoints(state)) {
        this.rigs.clear();
        this.tool.found = [];
        this.dropRig();
      } else this.rigs.request(() => rig(state));
    } else if (state?.take !== asked?.take) this.requestTake();
    this.draw();
  }

  private dropRig(): void {
    this.rigged = this.finding = null;
    this.takes.clear();
    this.player.setTake(null, null);
    this.shell.showReply(null);
    this.draw();
  }

  private showRig(rigged: Rigged): void {
    this.rigged = rigged;
    this.finding = null;
    this.tool.found = rigged.landmarks;
    this.weights = new Float32Array(rigged.shapes.length);
    this.sliders.list(rigged);
    this.shell.showReply(rigged.reply, []);
    this.player.setTake(null, null);
    this.requestTake();
    this.draw();
  }

  private requestTake(): void {
    const file = this.state?.take ?? null;
    const names = this.rigged?.shapes.map(({ name }) => name);
    if (names)
      this.takes.request(async () => ({ file, take: await readTake(file ?? performanceFile(), names) }));
  }

  private showTake(take: Take, file: File | null): void {
    this.player.setTake(take, file?.name ?? null);
    if (file) this.shell.showFileWarnings(take.warnings, file.name);
    this.playByItself();
  }

  private playByItself(): void {
    if (!this.isAdjusting && !matchMedia('(prefers-reduced-motion)').matches) this.player.play();
  }

  private adjust(on: boolean): void {
    this.wantsLandmarks = on;
    this.player.pause();
    this.draw();
    this.playByItself();
  }

  private step(by: number): void {
    if (this.isAdjusting) return this.tool.step(by);
    const { length } = this.weights;
    const shown = this.weights.indexOf(1);
    if (this.rigged) this.solo(shown < 0 && by > 0 ? 0 : (Math.max(shown, 0) + by + length) % length);
  }

  /** Shows one shape in full, or with -1 none. */
  private solo(index: number): void {
    this.hold(this.weights.map((_, shape) => Number(shape === index)));
    if (index >= 0) this.sliders.reveal(index);
  }

  private hold(weights: Float32Array): void {
    this.player.pause();
    this.wantsLandmarks = false;
    this.weights = weights;
    this.draw();
  }

  private pointAt(finding: Finding | null, flaw = finding?.flaws[0]): void {
    [this.finding, this.flaw] = [finding, flaw];
    const shape = this.rigged?.shapes.findIndex(({ name }) => name === flaw?.shape);
    this.hold(this.weights.map((_, index) => Number(index === shape)));
    if (!this.finding?.landmarks.length) return;
    this.tool.selected = this.finding.landmarks[0];
    this.adjust(true);
  }

  private pose(weights: Float32Array): void {
    const { rigged, finding } = this;
    this.weights = weights;
    if (!rigged) return this.viewport.setMarkers([]);
    const positions = rigged.model.positions.slice();
    weights.forEach((weight, index) => weight && addShape(positions, rigged.shapes[index], weight));
    this.viewport.setPositions(positions);
    this.sliders.show(weights);
    const vertex = finding && !this.player.isPlaying ? this.flaw?.vertex : undefined;
    this.viewport.setMarkers(
      vertex === undefined ? [] : [{ id: 0, position: vertexPosition(positions, vertex), state: 'finding' }],
    );
  }

  private draw(): void {
    const { state, rigged, isAdjusting, finding, flaw } = this;
    const model = (isAdjusting ? null : rigged?.model) ?? state?.model ?? null;
    if (model !== this.shown) this.viewport.setModel((this.shown = model));
    this.viewport.element.ariaLabel = model?.fileName ?? '';
    this.viewport.tool = isAdjusting ? this.tool : null;
    this.welcome.hidden = state !== null;
    this.scene.hidden = !state;
    this.player.element.hidden = isAdjusting;
    this.tool.guide.element.hidden = !isAdjusting;
    if (isAdjusting || !rigged) this.viewport.setPositions(null);
    if (isAdjusting) this.tool.show(rigged?.findings.flatMap(({ landmarks }) => landmarks) ?? []);
    else this.pose(this.weights);
    this.controls.show({ state, rigged, hasFailed: this.rigs.isBehind, isAdjusting, finding, flaw });
    this.shell.changed();
  }
}

export function createRigMode(shell: Shell): Mode {
  return new RigMode(shell);
}
