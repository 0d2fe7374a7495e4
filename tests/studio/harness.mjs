// Runs the real binary, named by FACEWARP_TEST_BINARY, and a browser, named by CHROMIUM or found on PATH.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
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
export async function newPage(browser, options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(120_000);
  return page;
}

/** `errors` collects uncaught exceptions and console errors, which include CSP violations. */
export async function openStudio(url, { colorScheme = 'light', flags = [] } = {}) {
  const browser = await launchBrowser(...flags);
  try {
    // Drawing in software is most of the tests' time, and at half scale there is a quarter as much.
    const page = await newPage(browser, {
      colorScheme,
      deviceScaleFactor: 0.5,
      viewport: { width: 1280, height: 720 },
    });
    const errors = [];
    page.on('pageerror', (error) => errors.push(String(error)));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(url);
    await idle(page);
    return { page, errors, close: () => browser.close() };
  } catch (error) {
    await browser.close();
    throw error;
  }
}

/** The studio on a server of its own, with an empty folder for the tests' files. `close` removes all three. */
export async function startStudio() {
  const server = await startServer();
  const { page, errors, close } = await openStudio(server.url).catch(async (error) => {
    await server.stop();
    throw error;
  });
  const folder = mkdtempSync(join(tmpdir(), 'facewarp-files-'));
  return {
    page,
    errors,
    folder,
    server,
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

async function fileFrom(page, buttonName) {
  const [file] = await Promise.all([page.waitForEvent('download'), headerButton(page, buttonName).click()]);
  return readFileSync(await file.path());
}

export async function download(page, format) {
  await page.getByLabel('Download format').selectOption(format);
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
