import { track } from './activity';
import type { Citation } from './wording';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly detail: string,
    readonly cited: readonly Citation[] = [],
  ) {
    super(detail);
  }

  /** Whether the same request may well succeed later. */
  get isPassing(): boolean {
    return [0, 429, 500, 502, 503, 504].includes(this.status) && this.code !== 'deadline_exceeded';
  }
}

export interface Call {
  /** Makes the call a POST. */
  body?: Blob | FormData;
  onUpload?: (share: number) => void;
}

/** How the page takes part when the server turns a call away. */
interface Interruptions {
  askForToken(wasRefused: boolean): Promise<string | null>;
  waitWhileBusy(pause: Promise<void>): Promise<void>;
}

const TOKEN_KEY = 'facewarp-token';
const BUSY_RETRIES = 3;
const LONGEST_PAUSE_SECONDS = 10;

let interruptions: Interruptions | undefined;
let tokenQuestion: Promise<boolean> | undefined;
let calls = new AbortController();

/** Calls off every request that is under way. The server stops work on a request whose client has gone. */
export function cancelCalls(): void {
  calls.abort();
  calls = new AbortController();
}

export function isCancellation(error: unknown): boolean {
  return error instanceof DOMException && error.name === 'AbortError';
}

export function handleInterruptions(handlers: Interruptions): void {
  interruptions = handlers;
}

export function usesToken(): boolean {
  return sessionStorage.getItem(TOKEN_KEY) !== null;
}

export function parseJson(body: ArrayBuffer): unknown {
  return JSON.parse(new TextDecoder().decode(body));
}

/** Resolves with a successful exchange, whose response is an ArrayBuffer. Throws an ApiError otherwise. */
export function send(path: string, call: Call = {}): Promise<XMLHttpRequest> {
  return track(sendUntilAnswered(path, call, calls.signal));
}

async function sendUntilAnswered(path: string, call: Call, signal: AbortSignal): Promise<XMLHttpRequest> {
  let retries = 0;
  for (;;) {
    const token = sessionStorage.getItem(TOKEN_KEY);
    const reply = await exchange(path, call, token, signal);
    if (reply.status < 300) return reply;
    if (reply.status === 401 && (await renewToken(token))) continue;
    if (reply.status !== 429 || retries++ === BUSY_RETRIES) throw problemOf(reply);
    const seconds = Math.min(Number(reply.getResponseHeader('Retry-After')) || 1, LONGEST_PAUSE_SECONDS);
    const pause = new Promise<void>((resolve) => setTimeout(resolve, seconds * 1000));
    await (interruptions?.waitWhileBusy(pause) ?? pause);
  }
}

/** Calls that are refused together share one question. */
async function renewToken(refused: string | null): Promise<boolean> {
  if (sessionStorage.getItem(TOKEN_KEY) !== refused) return true;
  tokenQuestion ??= interruptions?.askForToken(refused !== null).then((token) => {
    tokenQuestion = undefined;
    if (token !== null) sessionStorage.setItem(TOKEN_KEY, token);
    return token !== null;
  });
  return tokenQuestion ?? false;
}

// XMLHttpRequest, because fetch cannot tell how far an upload has come.
function exchange(
  path: string,
  { body, onUpload }: Call,
  token: string | null,
  signal: AbortSignal,
): Promise<XMLHttpRequest> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(body ? 'POST' : 'GET', path);
    request.responseType = 'arraybuffer';
    // Tells the server that this is its own page, whatever a proxy makes of Host.
    request.setRequestHeader('X-Requested-With', 'XMLHttpRequest');
    if (token !== null) request.setRequestHeader('Authorization', `Bearer ${token}`);
    if (onUpload) request.upload.onprogress = ({ loaded, total }) => onUpload(loaded / total);
    request.onload = () => resolve(request);
    request.onabort = () => reject(new DOMException('The request was called off.', 'AbortError'));
    request.onerror = () =>
      reject(
        new ApiError(
          0,
          'unreachable',
          'Check that facewarp is running, then try again. Your work is still here.',
        ),
      );
    const abort = (): void => request.abort();
    signal.addEventListener('abort', abort);
    request.onloadend = () => signal.removeEventListener('abort', abort);
    request.send(body);
  });
}

function problemOf(reply: XMLHttpRequest): ApiError {
  // A proxy in front of the server words its errors in its own way.
  if (!reply.getResponseHeader('Content-Type')?.includes('problem+json')) {
    return new ApiError(reply.status, 'unexpected_reply', `It answered ${reply.status} ${reply.statusText}.`);
  }
  const { code, detail } = parseJson(reply.response as ArrayBuffer) as { code: string; detail: string };
  return new ApiError(reply.status, code, detail);
}
