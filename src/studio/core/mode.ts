import type { Viewport } from '../viewport/viewport';
import type { Job, Reply, Warning } from './api';
import type { History } from './history';
import type { Latest } from './latest';
import type { Model } from './model';

export type FileKind = 'meshes' | 'data';

/** What the frame offers a mode. */
export interface Shell {
  /** Uploads with progress, along with the materials that came with it. It shows its own error, then rejects. */
  openMesh(file: File): Promise<Model>;
  openSample(fileName: string): Promise<Model>;
  sampleJson(fileName: string): Promise<unknown>;
  /** Finds the face and materials of a mesh that is to be shown as a head. */
  study(model: Model): Promise<Model>;
  /** Gives no files if the user cancels. */
  chooseFiles(kind: FileKind): Promise<File[]>;
  /** Shows work that is slow, and lets the user cancel it. `report` takes the share that is done. */
  busy<T>(label: string, work: (report: (share: number) => void) => Promise<T>): Promise<T>;
  /** For requests whose replies are put on show. One that fails is reported, and tried again if that can help. */
  follow<T>(label: string, show: (value: T) => void, onFailure?: (error: unknown) => void): Latest<T>;
  /** Shows a reply's warnings and server time in place of the last one's. `cards` leaves out those that the mode shows itself. */
  showReply(reply: Reply | null, cards?: Warning[]): void;
  showError(error: unknown, fileName?: string): void;
  showFileWarnings(warnings: Warning[], fileName: string): void;
  notify(text: string): void;
  /** Tells the frame that the mode's job or history changed. */
  changed(): void;
}

export interface Shortcut {
  keys: string;
  action: string;
}

/** One tab of the studio. Its state is JSON with Models and Files in it, so that the frame can keep it. */
export interface Mode<State = unknown> {
  readonly id: 'rig' | 'deform' | 'blend' | 'transfer';
  readonly title: string;
  readonly panel: HTMLElement;
  readonly stage: HTMLElement;
  readonly viewports: readonly Viewport[];
  readonly history: Pick<History<State>, keyof History<State>>;
  readonly shortcuts: readonly Shortcut[];
  /** The state to begin with. */
  opening(): Promise<State>;
  /** What a download and "copy as curl" send. */
  job(): Job | null;
  /** Brings what is on show up to date with the job, in a mode that does not do so at every change. */
  catchUp?(): void;
  /** `target` is the element that the files were dropped on. */
  openMeshes(files: File[], target: Element | null): Promise<void>;
  save(): unknown;
  load(file: File, target: Element | null): Promise<void>;
  /** Returns whether the mode used the key. It is not offered Ctrl or Command chords. */
  key(event: KeyboardEvent): boolean;
}
