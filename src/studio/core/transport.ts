import { track } from './activity';

export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    readonly detail: string,
  ) {
    super(detail);
  }
}

export interface Call {
  /** Makes the call a POST. */
  body?: Blob;
  signal?: AbortSignal;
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
  return track(sendUntilAnswered(path, call));
}

async function sendUntilAnswered(path: string, call: Call): Promise<XMLHttpRequest> {
  let retries = 0;
  for (;;) {
    const token = sessionStorage.getItem(TOKEN_KEY);
    const reply = await exchange(path, call, token);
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
  { body, signal, onUpload }: Call,
  token: string | null,
): Promise<XMLHttpRequest> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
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
    signal?.addEventListener('abort', () => request.abort(), { once: true });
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
