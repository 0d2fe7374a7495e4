import { type JsonMesh, Model, type StoredMesh } from './model';
import { ApiError, type Call, parseJson, send } from './transport';

export { ApiError };

export interface Job {
  operation: 'deform' | 'blend' | 'transfer' | 'weights';
  /** The API's request. A Model may stand wherever a mesh goes. */
  fields: Record<string, unknown>;
}

export interface Warning {
  code: string;
  detail: string;
}

interface Report {
  warnings: Warning[];
  settings?: Record<string, unknown>;
  [more: string]: unknown;
}

export interface Reply {
  body: ArrayBuffer;
  report: Report;
  serverMilliseconds: number;
}

/** The job as JSON text, with each model written as `cite` says. */
export function requestText(job: Job, format: string | undefined, cite: (model: Model) => string): string {
  return JSON.stringify(format ? { ...job.fields, format } : job.fields, (_key, value: unknown) =>
    value instanceof Model ? cite(value) : value,
  );
}

export async function runJob(job: Job, format?: string, signal?: AbortSignal): Promise<Reply> {
  const files = new Map<string, File>();
  const text = requestText(job, format, (model) => {
    files.set(model.id, model.file);
    return model.id;
  });
  const body = new Blob([text], { type: 'application/json' });
  const run = async (): Promise<Reply> => replyOf(await send(`v1/${job.operation}`, { body, signal }));
  try {
    return await run();
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
    // A mesh was deleted from the store, or the server came back with an empty one.
    for (const file of files.values()) await storeMesh(file, { signal });
    return run();
  }
}

function replyOf(exchange: XMLHttpRequest): Reply {
  const report = exchange.getResponseHeader('Facewarp-Report');
  const stages = [...(exchange.getResponseHeader('Server-Timing') ?? '').matchAll(/dur=([\d.]+)/g)];
  return {
    body: exchange.response as ArrayBuffer,
    report: report ? (JSON.parse(report) as Report) : { warnings: [] },
    serverMilliseconds: stages.reduce((sum, stage) => sum + Number(stage[1]), 0),
  };
}

export function jsonOf(reply: Reply): unknown {
  return parseJson(reply.body);
}

async function callForJson<T>(path: string, call?: Call): Promise<T> {
  return parseJson((await send(path, call)).response as ArrayBuffer) as T;
}

function storeMesh(file: File, call: Call): Promise<StoredMesh & { warnings: Warning[] }> {
  return callForJson('v1/meshes', { ...call, body: file });
}

/** Stores a file, and reads the mesh back as the server numbers it. */
export async function uploadModel(
  file: File,
  isSample: boolean,
  onUpload?: Call['onUpload'],
): Promise<{ model: Model; warnings: Warning[] }> {
  const { limits } = await callForJson<{ limits: { max_body: number } }>('v1/info');
  // A browser takes a refusal in mid-upload for a lost connection, so ask first.
  if (file.size > limits.max_body) {
    throw new ApiError(
      413,
      'limit_exceeded',
      `it has ${file.size} bytes, and the server takes ${limits.max_body}`,
    );
  }
  // A copy, because the file on disk may be saved over before it is needed again.
  const copy = new File([await file.arrayBuffer()], file.name);
  const stored = await storeMesh(copy, { onUpload });
  const mesh = await callForJson<JsonMesh>(`v1/meshes/${stored.id}?format=json`);
  return { model: new Model(copy, stored, mesh, isSample), warnings: stored.warnings };
}

export async function fetchSample(fileName: string): Promise<File> {
  return new File([(await send(`studio/samples/${fileName}`)).response as ArrayBuffer], fileName);
}
