import { track } from '../core/activity';
import { fetchSample, type Job, type Reply, runJob, uploadModel, type Warning } from '../core/api';
import { isCompanion, withCompanions } from '../core/companions';
import { curlCommand } from '../core/curl';
import { mayLackTextures, study } from '../core/heads';
import { isFields, readJsonFile } from '../core/json';
import { keepWork, keptWork } from '../core/keeping';
import { Latest } from '../core/latest';
import type { FileKind, Mode, Shell } from '../core/mode';
import type { Model } from '../core/model';
import { ApiError, isCancellation } from '../core/transport';
import { showCommand } from './dialogs';
import { chooseFiles, isDataFile, saveFile } from './files';
import { Following } from './following';
import { formatsOf, meshOf } from './formats';
import { Messages } from './messages';
import { withProgress } from './progress';

const samples = new Map<string, Promise<Model>>();

/** A mode with its own messages and download format, so that a late reply never lands in another tab. */
export class Workspace implements Shell {
  readonly messages = new Messages();
  readonly busy = withProgress;
  readonly mode: Mode;
  serverMilliseconds: number | null = null;
  chosenFormat: string | null = null;
  private readonly following = new Following(this.messages);
  private shownCodes = new Set<string>();
  private started: Promise<void> | null = null;
  /** The materials and textures among the files that were given last. */
  private companions: File[] = [];
  /** The state that the browser holds or is about to, once the mode has one. */
  private kept: { state: unknown; isSafe: boolean } | null = null;
  private readonly keeping = new Latest<{ isSafe: boolean }>(
    (kept) => (kept.isSafe = true),
    () => this.notify('This browser cannot keep your work. Save it before you close the tab.'),
  );

  constructor(
    createMode: (shell: Shell) => Mode,
    private readonly onChange: () => void,
  ) {
    this.mode = createMode(this);
  }

  /** Whether closing the tab now would lose work. */
  get isAtRisk(): boolean {
    return this.kept?.isSafe === false;
  }

  /** Starts the mode once, or again if that failed. */
  start(): Promise<void> {
    return (this.started ??= this.busy('Loading', () => this.resume()).catch((error: unknown) => {
      this.started = null;
      this.messages.showLag(isCancellation(error) ? null : error, () => void this.start());
    }));
  }

  /** Goes back to what the mode opens with, in one step of undo. */
  async startOver(): Promise<void> {
    try {
      this.begin(await this.busy('Loading', () => this.mode.opening()));
      this.messages.clearFileMessages();
    } catch (error) {
      this.showError(error);
    }
  }

  async openMesh(file: File): Promise<Model> {
    try {
      if (file.size === 0) throw new Error('It is empty.');
      const { model, warnings } = await withProgress(`Opening ${file.name}`, async (report) =>
        uploadModel(await withCompanions(file, this.companions), report),
      );
      this.showFileWarnings(warnings, file.name);
      return model;
    } catch (error) {
      this.showError(error, file.name);
      throw error;
    }
  }

  openSample(fileName: string): Promise<Model> {
    const sample =
      samples.get(fileName) ??
      fetchSample(fileName).then(
        async (file) => (await uploadModel({ file, companions: [], isSample: true })).model,
      );
    samples.set(fileName, sample);
    sample.catch(() => samples.delete(fileName));
    return track(sample);
  }

  sampleJson(fileName: string): Promise<unknown> {
    return track(fetchSample(fileName).then((file) => new Response(file).json()));
  }

  async study(model: Model): Promise<Model> {
    await withProgress(`Finding the face in ${model.fileName}`, () => study(model));
    if (mayLackTextures(model))
      this.notify(`If ${model.fileName} has textures, drop them together with it to see them.`);
    return model;
  }

  async chooseFiles(kind: FileKind): Promise<File[]> {
    return this.receive(await chooseFiles(kind));
  }

  follow<T>(label: string, show: (value: T) => void, onFailure?: (error: unknown) => void): Latest<T> {
    return this.following.add(label, show, onFailure);
  }

  showReply(reply: Reply | null, cards = reply?.report.warnings ?? []): void {
    this.shownCodes = new Set(reply?.report.warnings.map(({ code }) => code));
    this.following.check();
    this.messages.clearFailure();
    this.messages.showWarnings(cards);
    this.serverMilliseconds = reply?.serverMilliseconds ?? null;
    this.changed();
  }

  showError(error: unknown, fileName?: string): void {
    this.messages.showError(error, fileName);
  }

  showFileWarnings(warnings: Warning[], fileName: string): void {
    this.messages.showFileWarnings(warnings, fileName);
  }

  notify(text: string): void {
    this.messages.notify(text);
  }

  changed(): void {
    this.onChange();
    if (!this.kept || this.kept.state === this.mode.history.settled) return;
    const kept = (this.kept = { state: this.mode.history.settled, isSafe: false });
    this.keeping.request(() => keepWork(this.mode.id, kept.state).then(() => kept));
  }

  /** The user's choice, if it suits the job. */
  format(job: Job | null): string {
    const formats = formatsOf(job);
    return formats.find((format) => format === this.chosenFormat) ?? formats[0];
  }

  async open(): Promise<void> {
    await this.drop(await chooseFiles('meshes'), null);
  }

  async load(): Promise<void> {
    await this.take([], await this.chooseFiles('data'), null);
  }

  drop(dropped: File[], target: Element | null): Promise<void> {
    const files = this.receive(dropped);
    return this.take(
      files.filter((file) => !isDataFile(file)),
      files.filter(isDataFile),
      target,
    );
  }

  save(): void {
    const saved = this.kept && this.mode.save();
    if (!saved) return;
    const content = this.mode.id === 'blend' ? 'weights' : 'landmarks';
    saveFile(this.outputName(this.mode.job(), `${content}.json`), `${JSON.stringify(saved)}\n`);
  }

  async download(): Promise<void> {
    const job = this.mode.job();
    if (!job) return;
    const format = this.format(job);
    const name = this.outputName(job, format);
    // The face on show must be the one in the file.
    this.following.catchUp();
    this.mode.catchUp?.();
    try {
      const reply = await this.busy(`Making ${name}`, () => runJob(job, format));
      saveFile(name, reply.body);
      this.messages.clearFailure();
      this.messages.clearFileMessages();
      // The other warnings are on show already; these come from writing this format.
      const isNew = ({ code }: Warning): boolean => !this.shownCodes.has(code);
      this.showFileWarnings(reply.report.warnings.filter(isNew), name);
    } catch (error) {
      this.showError(error);
    }
  }

  copyAsCurl(): void {
    const job = this.mode.job();
    const format = this.format(job);
    if (job) showCommand(curlCommand(job, format, this.outputName(job, format)));
  }

  private async resume(): Promise<void> {
    const state = await keptWork(this.mode.id, async (upload) => (await uploadModel(upload)).model).catch(
      (error: unknown) => {
        // Work that may yet open is not replaced with the samples, where the next edit would write over it.
        if (isCancellation(error) || (error instanceof ApiError && (error.isPassing || error.status === 401)))
          throw error;
        if (error instanceof ApiError) this.showError(error, 'Your earlier work');
      },
    );
    const opening = state === undefined ? await this.mode.opening() : state;
    if (this.kept) return;
    this.mode.history.reset(opening);
    this.kept = { state: opening, isSafe: true };
    this.following.check();
  }

  private begin(state: unknown): void {
    if (this.kept) return this.mode.history.commit(state);
    this.kept = { state: undefined, isSafe: true };
    this.started = Promise.resolve();
    this.mode.history.reset(state);
    this.following.check();
  }

  private outputName(job: Job | null, ending: string): string {
    return `${meshOf(job)?.name ?? 'facewarp'}_${job?.operation ?? this.mode.id}.${ending}`;
  }

  /** Sets materials and textures aside for the meshes that come with them, and gives the other files. */
  private receive(files: File[]): File[] {
    if (files.length === 0) return files;
    this.messages.clearFileMessages();
    this.companions = files.filter(isCompanion);
    if (this.companions.length === files.length)
      this.notify('Open materials and textures together with their mesh.');
    return files.filter((file) => !isCompanion(file));
  }

  /** Meshes go first, because landmarks and weights that come with them belong on them. */
  private take(meshes: File[], data: File[], target: Element | null): Promise<void> {
    const openAll = async (): Promise<void> => {
      // A state that arrived later would replace the user's files.
      await this.start();
      if (!this.kept) return;
      for (const file of data) {
        const json = await readJsonFile(file).catch(() => undefined);
        if (isFields(json) && 'vertices' in json) meshes.push(file);
      }
      if (meshes.length > 0) await this.mode.openMeshes(meshes, target);
      for (const file of data.filter((each) => !meshes.includes(each))) {
        try {
          if (file.size === 0) throw new Error('It is empty.');
          await this.busy(`Loading ${file.name}`, () => this.mode.load(file, target));
        } catch (error) {
          this.showError(error, file.name);
        }
      }
    };
    return track(openAll().catch((error: unknown) => this.showError(error)));
  }
}
