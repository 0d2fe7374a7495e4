import { track } from '../core/activity';
import { fetchSample, type Job, type Reply, runJob, uploadModel } from '../core/api';
import { curlCommand } from '../core/curl';
import { isFields, readJsonFile } from '../core/json';
import type { FileKind, Mode, Shell } from '../core/mode';
import { Model } from '../core/model';
import { showCommand } from './dialogs';
import { chooseFiles, isDataFile, isLookFile, saveFile } from './files';
import { Messages } from './messages';
import { withProgress } from './progress';

const samples = new Map<string, Promise<Model>>();

function meshOf(job: Job | null): Model | undefined {
  return job?.fields.mesh instanceof Model ? job.fields.mesh : undefined;
}

/** A mode with its own messages and download format, so that a late reply never lands in another tab. */
export class Workspace implements Shell {
  readonly messages = new Messages();
  readonly withProgress = withProgress;
  readonly mode: Mode;
  serverMilliseconds: number | null = null;
  chosenFormat: string | null = null;
  private started: Promise<void> | null = null;

  constructor(
    createMode: (shell: Shell) => Mode,
    private readonly onChange: () => void,
  ) {
    this.mode = createMode(this);
  }

  /** Starts the mode once, or again if that failed. */
  start(): Promise<void> {
    return (this.started ??= this.busy('Loading the samples', this.mode.start()).catch((error: unknown) => {
      this.started = null;
      this.showError(error);
    }));
  }

  async openMesh(file: File): Promise<Model> {
    try {
      const { model, warnings } = await withProgress(`Opening ${file.name}`, (report) =>
        uploadModel(file, false, report),
      );
      this.messages.showFileWarnings(warnings, file.name);
      return model;
    } catch (error) {
      this.messages.showError(error, file.name);
      throw error;
    }
  }

  openSample(fileName: string): Promise<Model> {
    const sample =
      samples.get(fileName) ??
      fetchSample(fileName).then(async (file) => (await uploadModel(file, true)).model);
    samples.set(fileName, sample);
    sample.catch(() => samples.delete(fileName));
    return track(sample);
  }

  sampleJson(fileName: string): Promise<unknown> {
    return track(fetchSample(fileName).then((file) => new Response(file).json()));
  }

  async chooseFiles(kind: FileKind): Promise<File[]> {
    const files = await chooseFiles(kind);
    if (files.length > 0) this.messages.clearFileMessages();
    return files;
  }

  busy<T>(label: string, work: Promise<T>): Promise<T> {
    return withProgress(label, () => work);
  }

  showReply(reply: Reply | null): void {
    this.messages.clearFailure();
    this.messages.showWarnings(reply?.report.warnings ?? []);
    this.serverMilliseconds = reply?.serverMilliseconds ?? null;
    this.changed();
  }

  showError(error: unknown): void {
    this.messages.showError(error);
  }

  notify(text: string): void {
    this.messages.notify(text);
  }

  changed(): void {
    this.onChange();
  }

  /** Only an avatar that came as a VRM can leave as one. */
  formats(job: Job | null): readonly string[] {
    return meshOf(job)?.format === 'vrm' ? [...this.mode.formats, 'vrm'] : this.mode.formats;
  }

  /** The user's choice, or else the format that the mesh came in. */
  format(job: Job | null): string {
    const wanted = this.chosenFormat ?? meshOf(job)?.format ?? '';
    return this.formats(job).includes(wanted) ? wanted : this.mode.formats[0];
  }

  async open(): Promise<void> {
    await this.take(await this.chooseFiles('meshes'), [], null);
  }

  async load(): Promise<void> {
    await this.take([], await this.chooseFiles('data'), null);
  }

  drop(files: File[], target: Element | null): Promise<void> {
    this.messages.clearFileMessages();
    const looks = files.filter(isLookFile);
    if (looks.length > 0)
      this.notify('Materials and textures were left out: the studio works on the shape alone.');
    const meshes = files.filter((file) => !isDataFile(file) && !isLookFile(file));
    return this.take(meshes, files.filter(isDataFile), target);
  }

  save(): void {
    const saved = this.mode.save();
    if (!saved) return;
    const content = this.mode.id === 'blend' ? 'weights' : 'landmarks';
    saveFile(this.outputName(this.mode.job(), `${content}.json`), `${JSON.stringify(saved)}\n`);
  }

  async download(): Promise<void> {
    const job = this.mode.job();
    if (!job) return;
    const format = this.format(job);
    const name = this.outputName(job, format);
    try {
      const reply = await this.busy(`Making ${name}`, runJob(job, format));
      saveFile(name, reply.body);
      this.messages.clearFailure();
      this.messages.clearFileMessages();
      // The other warnings are on show already; these come from writing this format.
      this.messages.showFileWarnings(
        reply.report.warnings.filter((each) => !this.messages.shows(each)),
        name,
      );
    } catch (error) {
      this.showError(error);
    }
  }

  copyAsCurl(): void {
    const job = this.mode.job();
    const format = this.format(job);
    if (job) showCommand(curlCommand(job, format, this.outputName(job, format)));
  }

  private outputName(job: Job | null, ending: string): string {
    return `${meshOf(job)?.name ?? 'facewarp'}_${this.mode.id}.${ending}`;
  }

  /** Meshes go first, because landmarks and weights that come with them belong on them. */
  private take(meshes: File[], data: File[], target: Element | null): Promise<void> {
    const openAll = async (): Promise<void> => {
      // Samples that arrived later would replace the user's files.
      await this.start();
      const saved = new Map<File, unknown>();
      for (const file of data) {
        try {
          const json = await readJsonFile(file);
          if (isFields(json) && 'vertices' in json) meshes.push(file);
          else saved.set(file, json);
        } catch (error) {
          this.messages.showError(error, file.name);
        }
      }
      if (meshes.length > 0) await this.mode.openMeshes(meshes, target);
      for (const [file, json] of saved) {
        try {
          await this.mode.load(json, target);
        } catch (error) {
          this.messages.showError(error, file.name);
        }
      }
    };
    return track(openAll().catch((error: unknown) => this.showError(error)));
  }
}
