// Runs the real binary, named by FACEWARP_TEST_BINARY, and a browser, named by CHROMIUM or found on PATH.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SAMPLES = join(ROOT, 'api/examples/meshes');
export const studioPackage = createRequire(join(ROOT, 'src/studio/package.json'));
const { chromium } = studioPackage('playwright-core');

export async function startServer(...flags) {
  const binary = process.env.FACEWARP_TEST_BINARY ?? join(ROOT, 'build/facewarp');
  const store = mkdtempSync(join(tmpdir(), 'facewarp-studio-'));
  // The developer's own settings must not reach the binary.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('FACEWARP_')),
  );
  const server = spawn(binary, ['serve', '--port', '0', '--store', store, ...flags], {
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exit = once(server, 'exit');
  process.once('exit', () => server.kill());
  let log = '';
  const url = await new Promise((resolve, reject) => {
    server.stderr.on('data', (text) => {
      const address = /listening on (http:\/\/\S+)\s/.exec((log += text));
      if (address) resolve(address[1]);
    });
    exit.then(() => reject(new Error(`the server did not start:\n${log}`)), reject);
  });
  async function stop() {
    server.kill();
    await exit;
    rmSync(store, { recursive: true, force: true });
  }
  return { url, stop };
}

export function launchBrowser(...flags) {
  return chromium.launch({
    executablePath:
      process.env.CHROMIUM ?? execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--enable-unsafe-swiftshader', '--disable-quic', ...flags],
  });
}

/** Without a GPU, and on a busy machine, a step can outlast Playwright's own 30 seconds. */
const PATIENCE_MILLISECONDS = 120_000;

export async function newPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(PATIENCE_MILLISECONDS);
  return page;
}

/** `errors` collects uncaught exceptions and console errors, which include CSP violations. */
export async function openStudio(url, { colorScheme = 'light', flags = [] } = {}) {
  const browser = await launchBrowser(...flags);
  try {
    // Drawing in software is most of the tests' time, and at half scale there is a quarter as much.
    const context = await browser.newContext({
      colorScheme,
      // Keeps the Rig screen from playing until it is asked to.
      reducedMotion: 'reduce',
      deviceScaleFactor: 0.5,
      viewport: { width: 1280, height: 720 },
    });
    const errors = [];
    context.setDefaultTimeout(PATIENCE_MILLISECONDS);
    context.on('weberror', (error) => errors.push(String(error.error())));
    // The browser logs each request that fails. What the page makes of those is what the tests look at.
    context.on(
      'console',
      (message) =>
        message.type() === 'error' &&
        !/^Failed to load resource/.test(message.text()) &&
        errors.push(message.text()),
    );
    const page = await context.newPage();
    // Playwright catches file choosers only some time after its first listener is added.
    page.on('filechooser', () => {});
    await page.goto(url);
    await idle(page);
    return { page, errors, close: () => browser.close() };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/** The studio on a server of its own, with an empty folder for the tests' files. `close` removes all three. */
export async function startStudio(mode) {
  const server = await startServer();
  const { page, errors, close } = await openStudio(`${server.url}/#${mode}`).catch(async (error) => {
    await server.stop();
    throw error;
  });
  const folder = mkdtempSync(join(tmpdir(), 'facewarp-files-'));
  return {
    page,
    errors,
    folder,
    server,
    /** Writes a file into the folder, and gives its path. What is not text or bytes is written as JSON. */
    file(name, content) {
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content));
      return join(folder, name);
    },
    /** The API's own answer to a JSON request, in which a Buffer stands for a mesh. */
    async ask(operation, fields) {
      const form = new FormData();
      const entries = Object.entries(fields);
      for (const [name, value] of entries.filter(([, value]) => Buffer.isBuffer(value)))
        form.set(name, new Blob([value]));
      form.set('request', JSON.stringify(Object.fromEntries(entries.filter(([name]) => !form.has(name)))));
      const reply = await fetch(`${server.url}/v1/${operation}`, { method: 'POST', body: form });
      assert.equal(reply.status, 200, await reply.clone().text());
      return reply.json();
    },
    /** The project's dressed, skinned and textured character as a GLB, with the beard and brows that the sample lacks. */
    character(...partsLeftOut) {
      const path = join(folder, 'generated.glb');
      execFileSync(
        process.env.PYTHON ?? '/usr/bin/python3',
        ['-B', join(ROOT, 'src/studio/sample/character.py'), path, ...partsLeftOut],
        {
          env: { ...process.env, PYTHONPATH: join(ROOT, 'api/examples') },
        },
      );
      return readFileSync(path);
    },
    async close() {
      await close();
      await server.stop();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Waits until no work is running and a frame has been drawn. */
export async function idle(page) {
  await page.waitForSelector('body[data-idle=true]', { state: 'attached' });
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  await page.waitForSelector('body[data-idle=true]', { state: 'attached' });
}

export function headerButton(page, name) {
  return page.locator('.top-bar').getByRole('button', { name, exact: true });
}

export async function press(page, name) {
  await page.getByRole('button', { name, exact: true }).click();
  await idle(page);
}

export async function showMode(page, name) {
  await page.getByRole('tab', { name }).click();
  await idle(page);
}

export async function centreOf(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

/** `meanwhile` runs before the button is let go. */
export async function drag(page, from, to, meanwhile) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 3 });
  await meanwhile?.();
  await page.mouse.up();
  await idle(page);
}

/** What the canvases show, without the markers and captions over them. */
export async function picture(page, selector = '.stage') {
  await idle(page);
  const showOnlyCanvases = (on) =>
    document
      .querySelectorAll('.viewport > :not(.viewport-screen)')
      .forEach((each) => (each.style.visibility = on ? 'hidden' : ''));
  await page.evaluate(showOnlyCanvases, true);
  const png = await page.locator(`${selector} canvas`).last().screenshot();
  await page.evaluate(showOnlyCanvases, false);
  return png;
}

/** The share of a picture's pixels that lie near a colour. */
export function shareOfColour(page, png, colour, tolerance = 40) {
  return page.evaluate(
    async ([base64, colour, tolerance]) => {
      const image = await createImageBitmap(
        new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]),
      );
      const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
      context.drawImage(image, 0, 0);
      const { data } = context.getImageData(0, 0, image.width, image.height);
      const isNear = (at) =>
        Math.hypot(...colour.map((value, channel) => value - data[at + channel])) < tolerance;
      return data.filter((_, at) => at % 4 === 0 && isNear(at)).length / (data.length / 4);
    },
    [png.toString('base64'), colour, tolerance],
  );
}

export function distance(a, b) {
  return Math.hypot(...a.map((value, axis) => value - b[axis]));
}

export function assertNear(actual, expected, tolerance = 1e-3) {
  assert.ok(distance(actual, expected) <= tolerance, `${actual} is not within ${tolerance} of ${expected}`);
}

export function refuse(route, status, code, detail = code, headers = {}) {
  return route.fulfill({ status, headers, contentType: 'application/problem+json', json: { code, detail } });
}

export function gltfOf(glb) {
  return JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12)));
}

export function objOf({ vertices, faces }) {
  const rows = [
    ...vertices.map((point) => ['v', ...point]),
    ...faces.map((face) => ['f', ...face.map((vertex) => vertex + 1)]),
  ];
  return rows.map((row) => `${row.join(' ')}\n`).join('');
}

/** Where one of the API's locations is on a JSON mesh. */
export function positionOf({ vertices, faces }, { vertex, position, triangle, barycentric }) {
  if (vertex !== undefined) return vertices[vertex];
  if (triangle === undefined) return position;
  const corners = faces.flatMap((face) => face.slice(2).map((corner, at) => [face[0], face[at + 1], corner]))[
    triangle
  ];
  return [0, 1, 2].map((axis) =>
    corners.reduce((sum, corner, at) => sum + barycentric[at] * vertices[corner][axis], 0),
  );
}

async function fileFrom(page, buttonName) {
  const [file] = await Promise.all([page.waitForEvent('download'), headerButton(page, buttonName).click()]);
  return readFileSync(await file.path());
}

export async function download(page, format) {
  if (format) await page.getByLabel('Download format').selectOption(format);
  return fileFrom(page, 'Download');
}

/** The file that Save gives. */
export function saved(page) {
  return fileFrom(page, 'Save');
}

/** What "Copy as curl" puts on the clipboard, for the format last downloaded. */
export async function copiedCurl(page) {
  await page.context().grantPermissions(['clipboard-read']);
  await headerButton(page, 'Copy as curl').click();
  const command = await page.evaluate(() => navigator.clipboard.readText());
  await page.keyboard.press('Escape');
  return command;
}

/** Vertices as [x, y, z], and faces as lists of vertex numbers from 0. */
export function readObj(text) {
  const rows = String(text)
    .split('\n')
    .map((line) => line.trim().split(/\s+/));
  return {
    vertices: rows.filter(([kind]) => kind === 'v').map((row) => row.slice(1, 4).map(Number)),
    faces: rows
      .filter(([kind]) => kind === 'f')
      .map((row) => row.slice(1).map((corner) => parseInt(corner) - 1)),
  };
}

export async function dropFiles(page, selector, paths) {
  const files = paths.map((path) => ({ name: basename(path), base64: readFileSync(path, 'base64') }));
  const target = typeof selector === 'string' ? page.locator(selector).first() : selector;
  await target.evaluate((element, files) => {
    const dataTransfer = new DataTransfer();
    for (const { name, base64 } of files) {
      dataTransfer.items.add(new File([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))], name));
    }
    element.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, files);
  await idle(page);
}

/** Presses a button, and answers the file chooser that it opens. */
export async function chooseFiles(page, buttonName, paths) {
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: buttonName }).click();
  await (await chooser).setFiles(paths);
  await idle(page);
}
