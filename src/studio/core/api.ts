import { type JsonMesh, Model, type StoredMesh, type Upload } from './model';
import { ApiError, type Call, parseJson, send } from './transport';
import { type Citation, inUsersWords } from './wording';

export { ApiError };

export interface Job {
  operation: 'landmarks' | 'rig' | 'animate' | 'deform' | 'blend' | 'transfer' | 'wrap' | 'weights';
  /** The API's request. A Model may stand wherever a mesh goes, and a File wherever a part does. */
  fields: Record<string, unknown>;
  /** What the page calls an item of one of the request's lists. */
  nameOf?: (list: string, index: number) => string | undefined;
}

export interface Warning {
  code: string;
  detail: string;
  cited?: readonly Citation[];
}

export interface Report {
  warnings: Warning[];
  settings?: Record<string, unknown>;
  [more: string]: unknown;
}

export interface Reply {
  body: ArrayBuffer;
  report: Report;
  serverMilliseconds: number;
}

/** Enough digits for the screen. Downloads have them all. */
const PREVIEW_PRECISION = 5;

/** The job as JSON text, with each model and file written as `cite` says. */
export function requestText(
  job: Job,
  format: string | undefined,
  cite: (input: Model | File) => string,
): string {
  return JSON.stringify(format ? { ...job.fields, format } : job.fields, (_key, value: unknown) =>
    value instanceof Model || value instanceof File ? cite(value) : value,
  );
}

/** The materials and textures that the reply's format would hold. */
export function companionsOf({ fields: { mesh } }: Job, format: string | undefined): readonly File[] {
  return mesh instanceof Model && (format === 'glb' || format === 'gltf') ? mesh.companions : [];
}

function bodyOf(request: string, parts: readonly File[]): Blob | FormData {
  if (parts.length === 0) return new Blob([request], { type: 'application/json' });
  const form = new FormData();
  form.set('request', request);
  parts.forEach((file, index) => form.set(`file${index + 1}`, file));
  return form;
}

/** Its warnings and errors come in the user's words. `linked` are files that one of the job's files links to. */
export async function runJob(job: Job, format?: string, linked = companionsOf(job, format)): Promise<Reply> {
  const meshes = new Map<string, File>();
  const parts = [...linked];
  const request = requestText(job, format, (input) => {
    if (input instanceof File) return `@file${parts.indexOf(input) + 1 || parts.push(input)}`;
    meshes.set(input.id, input.file);
    return input.id;
  });
  const post = (): Promise<XMLHttpRequest> => send(`v1/${job.operation}`, { body: bodyOf(request, parts) });
  try {
    const exchange = await post().catch(async (error: unknown) => {
      if (!(error instanceof ApiError && error.code === 'not_found')) throw error;
      // A mesh was deleted from the store, or the server came back with an empty one.
      for (const file of meshes.values()) await storeMesh(file);
      return post();
    });
    const reply = replyOf(exchange);
    return { ...reply, report: reworded(reply.report, job) };
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    const { detail, cited } = inUsersWords(error.detail, job);
    throw new ApiError(error.status, error.code, detail, cited);
  }
}

function reworded(report: Report, job: Job): Report {
  return {
    ...report,
    warnings: report.warnings.map((each) => ({ ...each, ...inUsersWords(each.detail, job) })),
  };
}

/** What a preview's format leaves out is no news to the user, whose download has a format of its own. */
function asPreview(reply: Reply, report = reply.report): Reply {
  const warnings = report.warnings.filter(({ code }) => code !== 'dropped_data');
  return { ...reply, report: { ...report, warnings } };
}

export async function previewPositions(job: Job): Promise<{ reply: Reply; positions: Float32Array }> {
  const reply = await runJob(job, 'f32');
  return { reply: asPreview(reply), positions: new Float32Array(reply.body) };
}

/** The report is the whole one from the body, since the header's may be cut short. */
export async function previewMesh(
  job: Job,
  precision = PREVIEW_PRECISION,
): Promise<{ reply: Reply; mesh: JsonMesh }> {
  const reply = await runJob(
    { ...job, fields: { ...job.fields, precision, sparse: true, normals: 'drop' } },
    'json',
  );
  const mesh = jsonOf(reply) as JsonMesh & { report: Report };
  return { reply: asPreview({ ...reply, body: new ArrayBuffer(0) }, reworded(mesh.report, job)), mesh };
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

function storeMesh(file: File, call?: Call): Promise<StoredMesh & { warnings: Warning[] }> {
  return callForJson('v1/meshes', { ...call, body: file });
}

/** A copy, because a file on disk may be saved over before it is needed again. */
export async function copyOf(file: File): Promise<File> {
  return new File([await file.arrayBuffer()], file.name);
}

/** Stores a file, and reads the mesh back as the server numbers it. */
export async function uploadModel(
  { file, companions, isSample }: Upload,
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
  const upload = {
    file: await copyOf(file),
    companions: await Promise.all(companions.map(copyOf)),
    isSample,
  };
  const stored = await storeMesh(upload.file, { onUpload });
  const mesh = await callForJson<JsonMesh>(`v1/meshes/${stored.id}?format=json&sparse=true&normals=drop`);
  return { model: new Model(upload, stored, mesh), warnings: stored.warnings };
}

/** The file that the store holds under an id, or null if it has none. */
export async function fetchStored(id: string, fileName: string): Promise<File | null> {
  try {
    return new File([(await send(`v1/meshes/${id}`)).response as ArrayBuffer], fileName);
  } catch (error) {
    if (error instanceof ApiError && error.code === 'not_found') return null;
    throw error;
  }
}

export async function fetchSample(fileName: string): Promise<File> {
  return new File([(await send(`studio/samples/${fileName}`)).response as ArrayBuffer], fileName);
}
