// Each mode's work, kept in the browser's IndexedDB with the files that it needs.
import { isStudied, study } from './heads';
import { isFields } from './json';
import { Model, type Upload } from './model';

/** A change in any mode's state that older work does not fit needs a new name. */
const DATABASE = 'facewarp-work-1';
const STORE = 'modes';

type Kept = File | (Upload & { isHead: boolean });

const fileKeys = new WeakMap<File, string>();
let database: Promise<IDBDatabase> | undefined;

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error ?? new Error('The browser’s storage failed.'));
  });
}

async function openStore(mode: IDBTransactionMode): Promise<IDBObjectStore> {
  if (!database) {
    const request = indexedDB.open(DATABASE);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    database = resultOf(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
}

function keyOf(file: File): string {
  const key = fileKeys.get(file) ?? crypto.getRandomValues(new Uint32Array(2)).join('-');
  fileKeys.set(file, key);
  return key;
}

/** `state` is JSON, in which a Model or a File may stand anywhere. */
export async function keepWork(mode: string, state: unknown): Promise<void> {
  const files = new Map<string, Kept>();
  const text = JSON.stringify(state, (_name, value: unknown) => {
    if (!(value instanceof Model || value instanceof File)) return value;
    const key = keyOf(value instanceof File ? value : value.file);
    files.set(key, value instanceof File ? value : { ...value.upload, isHead: isStudied(value) });
    return { keptFile: key };
  });

  // Files are large and seldom change. One transaction keeps them in step with the state, whatever other tabs write.
  const store = await openStore('readwrite');
  const listing = [...files].map(([key, kept]) => [key, 'isHead' in kept && kept.isHead]).join();
  if ((await resultOf(store.get([mode, 'listing']))) !== listing) {
    store.put(files, [mode, 'files']);
    store.put(listing, [mode, 'listing']);
  }
  store.put(text, [mode, 'state']);
  await new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error ?? new Error('The browser refused.'));
  });
}

/** The state that was kept last, or undefined. `open` stores a mesh on the server again. */
export async function keptWork(mode: string, open: (upload: Upload) => Promise<Model>): Promise<unknown> {
  const store = await openStore('readonly');
  const [text, files] = (await Promise.all(
    ['state', 'files'].map((part) => resultOf<unknown>(store.get([mode, part]))),
  )) as [string | undefined, Map<string, Kept>];
  if (text === undefined) return undefined;

  const opened = new Map<unknown, Model | File>();
  for (const [key, kept] of files) {
    if (kept instanceof File) opened.set(key, new File([await kept.arrayBuffer()], kept.name));
    else opened.set(key, await open(kept).then((model) => (kept.isHead ? study(model) : model)));
  }
  return JSON.parse(text, (_name, value: unknown) =>
    isFields(value) && 'keptFile' in value ? opened.get(value.keptFile) : value,
  );
}
