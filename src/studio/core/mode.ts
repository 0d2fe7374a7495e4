import type { Viewport } from '../viewport/viewport';
import type { Job, Reply } from './api';
import type { Model } from './model';

export type FileKind = 'mesh' | 'meshes' | 'data';

/** What the frame offers a mode. */
export interface Shell {
  /** Uploads with progress. It shows its own error, then rejects. */
  openMesh(file: File): Promise<Model>;
  openSample(fileName: string): Promise<Model>;
  sampleJson(fileName: string): Promise<unknown>;
  /** Gives no files if the user cancels. */
  chooseFiles(kind: FileKind): Promise<File[]>;
  busy<T>(label: string, work: Promise<T>): Promise<T>;
  /** As `busy`, for work that can report what share of it is done. */
  withProgress<T>(label: string, work: (report: (share: number) => void) => Promise<T>): Promise<T>;
  /** Shows a reply's warnings and server time in place of the last one's. */
  showReply(reply: Reply | null): void;
  showError(error: unknown): void;
  notify(text: string): void;
  /** Tells the toolbar that the mode's job or history changed. */
  changed(): void;
}

export interface Shortcut {
  keys: string;
  action: string;
}

/** One tab of the studio. */
export interface Mode {
  readonly id: 'deform' | 'blend' | 'transfer';
  readonly title: string;
  readonly panel: HTMLElement;
  readonly stage: HTMLElement;
  readonly viewports: readonly Viewport[];
  readonly history: { readonly canUndo: boolean; readonly canRedo: boolean; undo(): void; redo(): void };
  readonly formats: readonly string[];
  readonly shortcuts: readonly Shortcut[];
  /** Loads the samples, when the mode is first shown. */
  start(): Promise<void>;
  /** What a download and "copy as curl" send. */
  job(): Job | null;
  /** `target` is the element that the files were dropped on. */
  openMeshes(files: File[], target: Element | null): Promise<void>;
  save(): unknown;
  load(json: unknown, target: Element | null): Promise<void> | void;
  /** Returns whether the mode used the key. It is not offered Ctrl or Command chords. */
  key(event: KeyboardEvent): boolean;
}
