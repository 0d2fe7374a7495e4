// Work that outlives the page: kept in the browser, saved by an earlier release, or waiting on a server in trouble.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import {
  chooseFiles,
  download,
  dropFiles,
  idle,
  picture,
  press,
  ROOT,
  SAMPLES,
  saved,
  showMode,
  startStudio,
} from './harness.mjs';

const MODES = ['Deform', 'Blend', 'Transfer'];
/** Release 1.0's studio saved these, on its sample heads. */
const released = (name) => join(ROOT, 'tests/studio/saved', `${name}.json`);
const savedFields = async () => JSON.parse(await saved(page));
let studio, page;

before(async () => {
  studio = await startStudio('deform');
  ({ page } = studio);
});

afterEach(() => assert.deepEqual(studio.errors.splice(0), []));

after(() => studio?.close());

for (const [mode, name] of [['Deform', 'deform_empty'], ...MODES.map((mode) => [mode, mode.toLowerCase()])]) {
  test(`${name}.json of release 1.0 loads whole`, async () => {
    await showMode(page, mode);
    await chooseFiles(page, /^Load$/, released(name));
    const { extras, ...fields } = await savedFields();
    assert.deepEqual(fields, JSON.parse(readFileSync(released(name))));
    // It names its meshes only by name, so the user is told which were taken.
    if (extras) await page.getByText('these are the samples: head.obj, blink.obj, smile.obj').waitFor();
  });
}

test('every mode’s work is back in a new tab, though the server has lost the meshes', async () => {
  await showMode(page, 'Deform');
  await dropFiles(page, '.stage', [studio.file('mine.glb', studio.character())]);
  await page.locator('.viewport').click();
  await page.keyboard.press('Shift+PageUp');
  const work = {};
  for (const mode of MODES) {
    await showMode(page, mode);
    work[mode] = await savedFields();
  }
  await showMode(page, 'Deform');
  const shown = await picture(page);

  const { meshes } = await (await fetch(`${studio.server.url}/v1/meshes`)).json();
  for (const { id } of meshes) await fetch(`${studio.server.url}/v1/meshes/${id}`, { method: 'DELETE' });
  await page.close();
  page = await page.context().newPage();
  await page.goto(`${studio.server.url}/#deform`);
  await idle(page);
  assert.equal(await page.locator('.viewport-title').textContent(), 'mine.glb');
  assert.ok((await picture(page)).equals(shown));
  for (const mode of MODES) {
    await showMode(page, mode);
    assert.deepEqual(await savedFields(), work[mode], mode);
  }
});

test('a reload while the server is away does not lose the work', async () => {
  const work = await savedFields();
  await page.route('**/v1/meshes', (route) => route.abort(), { times: 1 });
  await page.reload();
  await page.getByText('The server cannot be reached').waitFor();
  await press(page, 'Try again');
  assert.deepEqual(await savedFields(), work);
});

for (const [mode, operation, slider] of [
  ['Deform', 'deform', 'Strength'],
  ['Blend', 'blend', 'Strength of smile'],
]) {
  const slide = (value) => page.getByRole('slider', { name: slider, exact: true }).fill(value);

  test(`${mode}’s view catches up after a failed request`, async () => {
    await showMode(page, mode);
    await press(page, 'New');
    if (mode === 'Deform') await press(page, 'Try a smile');
    await slide('2');
    const wanted = await picture(page);
    await slide('0.5');
    await idle(page);

    await page.route(`**/v1/${operation}`, (route) => route.abort());
    await slide('2');
    await page.getByText('The view is out of date').waitFor();
    await page.unrouteAll();
    await page.getByText('The view is out of date').waitFor({ state: 'detached' });
    assert.ok((await picture(page)).equals(wanted));
  });

  test(`a slow ${operation} shows that it is busy and can be cancelled, and Download brings the view up to date`, async () => {
    const wanted = await picture(page);
    await slide('0.5');
    await idle(page);
    await page.route(`**/v1/${operation}`, () => undefined);
    await slide('2');
    await page.getByRole('progressbar').waitFor();
    const abandoned = page.waitForEvent('requestfailed');
    await press(page, 'Cancel');
    await abandoned;
    await page.getByText('The view is out of date').waitFor();
    assert.ok(!(await picture(page)).equals(wanted));

    await page.unrouteAll();
    await download(page, 'obj');
    assert.ok((await picture(page)).equals(wanted));
    assert.equal(await page.getByText('The view is out of date').count(), 0);
  });
}

test('cancelling the opening of several files opens none of the rest', async () => {
  await page.route('**/v1/meshes', () => undefined, { times: 1 });
  const opening = dropFiles(
    page,
    '.stage',
    ['jaw_open.obj', 'pucker.obj'].map((name) => join(SAMPLES, name)),
  );
  await press(page, 'Cancel');
  await opening;
  assert.deepEqual(await page.locator('.source-name').allTextContents(), ['blink', 'smile']);
});
