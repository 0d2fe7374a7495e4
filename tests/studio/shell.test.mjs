import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { runInNewContext } from 'node:vm';
import {
  copiedCurl,
  download,
  dropFiles,
  headerButton,
  idle,
  readObj,
  refuse,
  ROOT,
  SAMPLES,
  startStudio,
  studioPackage,
} from './harness.mjs';

const HOSTILE_NAME = `-<img src=x onerror=alert(1)> it's "$(echo a)" \`echo b\`;type=c,d\\ [1] #1 é\n\r\x03.obj`;
const HEAD = join(SAMPLES, 'head.obj');
const SMILE = join(SAMPLES, 'smile.landmarks.json');
let studio, page, folder, server;

before(async () => {
  studio = await startStudio('deform');
  ({ page, folder, server } = studio);
});

after(() => studio?.close());

afterEach(async () => {
  await page.unrouteAll();
  assert.deepEqual(studio.errors.splice(0), []);
});

function runInShell(command, cwd) {
  assert.doesNotMatch(command, /(?!\n)\p{Cc}/u, 'a terminal would act on a control character');
  execFileSync('sh', [], { input: command, cwd, stdio: 'pipe', env: { PATH: process.env.PATH } });
}

test('every code of the API has a title', async () => {
  const { schemas } = (await (await fetch(`${server.url}/v1/openapi.json`)).json()).components;
  const source = readFileSync(join(ROOT, 'src/studio/ui/titles.ts'), 'utf8');
  const [warnings, errors] = source.split('ERROR_TITLES');
  const untitled = (schema, titles) =>
    schema.oneOf.map((each) => each.const).filter((code) => !titles.includes(`\n  ${code}: `));
  assert.deepEqual([...untitled(schemas.WarningCode, warnings), ...untitled(schemas.ErrorCode, errors)], []);
});

test('replies are shown in order, and overtaken requests are dropped', async () => {
  const { outputFiles } = studioPackage('esbuild').buildSync({
    entryPoints: [join(ROOT, 'src/studio/core/latest.ts')],
    bundle: true,
    write: false,
    globalName: 'bundle',
  });
  const { Latest } = runInNewContext(`${outputFiles[0].text}; bundle`, {
    document: { body: { dataset: {} } },
    setTimeout,
  });
  const shown = [];
  const sent = new Map();
  const latest = new Latest(
    (value) => shown.push(value),
    (error) => shown.push(error),
  );
  const request = (name) => latest.request(() => new Promise((resolve) => sent.set(name, resolve)));
  const answer = (name) => setImmediate(sent.get(name)(name));
  ['first', 'overtaken', 'cleared'].forEach(request);
  await answer('first');
  latest.clear();
  request('last');
  await answer('cleared');
  await answer('last');
  assert.deepEqual([...sent.keys()], ['first', 'cleared', 'last']);
  assert.deepEqual(shown, ['first', 'last']);
});

test('the curl command for a sample gives the download', async () => {
  await dropFiles(page, 'body', [SMILE]);
  const downloaded = await download(page, 'obj');
  assert.notDeepEqual(readObj(downloaded).vertices, readObj(readFileSync(HEAD)).vertices);
  symlinkSync(join(ROOT, 'api'), join(folder, 'api'));
  runInShell(await copiedCurl(page), folder);
  assert.ok(readFileSync(join(folder, 'head_deform.obj')).equals(downloaded));
});

test('undo and redo by keyboard change the download', async () => {
  const smile = await download(page, 'obj');
  await page.keyboard.press('Control+z');
  assert.deepEqual(readObj(await download(page, 'obj')).vertices, readObj(readFileSync(HEAD)).vertices);
  await page.keyboard.press('Control+Shift+Z');
  assert.ok((await download(page, 'obj')).equals(smile));
});

test('a hostile file name stays text, in the page and in the shell', async () => {
  const path = join(folder, HOSTILE_NAME);
  copyFileSync(HEAD, path);
  await dropFiles(page, '.stage', [path, SMILE]);
  assert.ok((await page.locator('.stage').textContent()).includes(HOSTILE_NAME));
  assert.equal(await page.locator('img').count(), 0);
  const downloaded = await download(page, 'ply');
  runInShell(await copiedCurl(page), folder);
  assert.ok(readFileSync(path.replace(/\.obj$/, '_deform.ply')).equals(downloaded));
});

test('a bad file shows its cause once, and the work stays', async () => {
  const work = await download(page, 'obj');
  const path = join(folder, '<b>broken.obj');
  writeFileSync(path, 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n');
  await dropFiles(page, '.top-bar', [path]);
  assert.match(await page.getByRole('alert').textContent(), /cannot be read.*<b>broken\.obj.*line 4/);
  assert.ok((await download(page, 'obj')).equals(work));
});

test('a mesh that vanished from the store is uploaded again', async () => {
  const work = await download(page, 'obj');
  const id = createHash('sha256').update(readFileSync(HEAD)).digest('hex');
  assert.ok((await fetch(`${server.url}/v1/meshes/${id}`, { method: 'DELETE' })).ok);
  assert.ok((await download(page, 'obj')).equals(work));
});

test('an unreachable server is named, and a busy one is tried again', async () => {
  const work = await download(page, 'obj');
  await page.route('**/v1/deform', (route) => route.abort(), { times: 1 });
  await headerButton(page, 'Download').click();
  assert.match(await page.getByRole('alert').textContent(), /cannot be reached/);
  await page.route('**/v1/deform', (route) => refuse(route, 429, 'busy', 'busy', { 'Retry-After': '1' }), {
    times: 1,
  });
  assert.ok((await download(page, 'obj')).equals(work));
  assert.equal(await page.getByRole('alert').count(), 0);
});

test('the keyboard shows before, help and the other modes', async () => {
  const isBefore = () => page.getByRole('button', { name: 'Before' }).getAttribute('aria-pressed');
  await page.keyboard.down('b');
  assert.equal(await isBefore(), 'true');
  await page.keyboard.up('b');
  assert.equal(await isBefore(), 'false');
  await page.keyboard.press('?');
  assert.match(await page.getByRole('dialog').textContent(), /UndoCtrl\+Z/);
  await page.keyboard.press('Escape');
  for (const title of ['Blend', 'Transfer', 'Rig']) {
    await page.keyboard.press('t');
    await idle(page);
    assert.equal(await page.getByRole('tab', { selected: true }).textContent(), title);
  }
});

test('at 420 px every control of the header is in sight, in two rows', async () => {
  const size = page.viewportSize();
  await page.setViewportSize({ width: 420, height: 800 });
  const boxes = await page
    .locator('.top-bar :is(button, select, a)')
    .evaluateAll((controls) => controls.map((each) => each.getBoundingClientRect().toJSON()));
  const header = await page.locator('.top-bar').boundingBox();
  await page.setViewportSize(size);
  assert.deepEqual(
    boxes.filter(({ left, right, width }) => width === 0 || left < 0 || right > 420),
    [],
  );
  assert.ok(header.height < 3 * boxes[0].height + 12, `${header.height} px`);
});

test('without WebGL the page says so', async () => {
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await page.reload();
  assert.match(await page.getByRole('heading').textContent(), /needs WebGL/);
});
