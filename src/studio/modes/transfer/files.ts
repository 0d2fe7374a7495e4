// What the files that are dropped or chosen do to the Transfer mode's state.
import { track } from '../../core/activity';
import type { History } from '../../core/history';
import { type Fields, isFields, readJsonFile } from '../../core/json';
import { readLandmarkFile, type Surface } from '../../core/locations';
import type { FileKind, Shell } from '../../core/mode';
import { uploadAll } from '../../core/opening';
import { askToChoose } from '../../ui/dialogs';
import type { Viewport } from '../../viewport/viewport';
import { openModels, type Purpose } from './opening';
import { isHalf, type Side } from './pairs';
import { landmarkFields, readPairs, readSide } from './pairs-file';
import type { State } from './state';

export class TransferFiles {
  /** Files open in the order given, however long each takes. */
  private openings: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly shell: Shell,
    private readonly history: History<State | null>,
    private readonly viewportOf: (side: Side) => Viewport,
  ) {}

  open(files: File[], purpose: Purpose): Promise<void> {
    return this.inTurn(async () => {
      const models = await uploadAll(this.shell, files);
      if (models.length === 0) return;
      const { state, notice, refusal } = await openModels(this.shell, () => this.state, models, purpose);
      this.history.commit(state);
      if (notice) this.shell.notify(notice);
      if (refusal) throw new Error(refusal);
    });
  }

  chooseMeshes(purpose: Side | 'expressions'): void {
    this.choose('meshes', (files) => this.open(files, purpose));
  }

  choosePoints(side: Side): void {
    this.choose('data', ([file]) =>
      this.load(file, side).catch((error: unknown) => this.shell.showError(error, file.name)),
    );
  }

  save(): unknown {
    const { pairs, adapt } = this.state;
    const halves = pairs.filter(isHalf).length;
    if (halves > 0) this.shell.notify(`Points that have no partner yet are not saved (${halves}).`);
    return { source_landmarks: [], landmarks: [], ...landmarkFields(pairs), adapt };
  }

  /** Takes a saved file, or one head's points if they were dropped on a head. */
  load(file: File, droppedOn: Side | undefined): Promise<void> {
    return this.inTurn(async () => {
      const json = await readJsonFile(file);
      if (isFields(json) && 'source_landmarks' in json) return this.history.commit(this.withSaved(json));
      const side = droppedOn ?? (await this.askForSide(file));
      if (side) this.loadSide(await readLandmarkFile(this.shell, file, this.state.heads[side]), side);
    });
  }

  private askForSide({ name }: File): Promise<Side | null> {
    const { source, target } = this.state.heads;
    return askToChoose(`Which head are the points in ${name} on?`, {
      source: `Source: ${source.fileName}`,
      target: `Target: ${target.fileName}`,
    });
  }

  private withSaved(json: Fields): State {
    const pairs = readPairs(json, { source: this.surface('source'), target: this.surface('target') });
    const { adapt = this.state.adapt } = json;
    if (typeof adapt !== 'number' || adapt < 0 || adapt > 1)
      throw new Error('"adapt" must be a number from 0 to 1.');
    return { ...this.state, pairs, current: null, adapt };
  }

  private get state(): State {
    return this.history.state as State;
  }

  private surface(side: Side): Surface {
    return {
      model: this.state.heads[side],
      nearestSpot: (position) => this.viewportOf(side).nearestSpot(position),
    };
  }

  private loadSide(json: unknown, side: Side): void {
    const pairs = readSide(this.state.pairs, side, json, this.surface(side));
    const half = pairs.findIndex(isHalf);
    this.history.commit({ ...this.state, pairs, current: half < 0 ? null : half });
  }

  private inTurn(work: () => Promise<void> | void): Promise<void> {
    const turn = this.openings.then(work);
    this.openings = turn.catch(() => undefined);
    return track(turn);
  }

  private choose(kind: FileKind, use: (files: File[]) => Promise<void>): void {
    this.shell
      .chooseFiles(kind)
      .then((files) => (files.length > 0 ? use(files) : undefined))
      .catch((error: unknown) => this.shell.showError(error));
  }
}
