import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import {
  assertNear,
  centreOf,
  distance,
  download,
  dropFiles,
  headerButton,
  idle,
  picture,
  readObj,
  refuse,
  SAMPLES,
  saved,
  startStudio,
} from './harness.mjs';

const SIDES = ['source', 'target'];
const sample = (name) => join(SAMPLES, name);
const verticesOf = (name) => readObj(readFileSync(sample(name))).vertices;
const landmarksOf = (head) => JSON.parse(readFileSync(sample(`${head}.landmarks.json`)));
const vertexOf = (head, name) => landmarksOf(head).find((landmark) => landmark.name === name).vertex;

let studio, page, folder, server;
/** Where the samples' landmarks are on screen, by side and name: the places that a person would click. */
const pixels = { source: {}, target: {} };

const press = (name) => page.getByRole('button', { name, exact: true }).click();
const markers = (side) => page.locator(`[data-side=${side}] [data-marker]`);
const marker = (side, index) => page.locator(`[data-side=${side}] [data-marker="${index}"]`);
const asked = () => page.locator('.guide').getAttribute('data-landmark');
const status = () => page.locator('.transfer-status').getAttribute('data-status');
const savedFields = async () => JSON.parse(await saved(page));
const undo = () => headerButton(page, 'Undo').click();

async function drag(from, to) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up();
}

async function run() {
  await press('Run transfer');
  await idle(page);
}

function writeFile(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** The distance between two of the target's landmarks in a downloaded shape, or at rest. */
function gap(mesh, shapeName, ...names) {
  const deltas = mesh.shapes.find(({ name }) => name === shapeName)?.deltas;
  const vertices = names.map((name) => vertexOf('other_head', name));
  return distance(
    ...vertices.map((v) => mesh.vertices[v].map((value, axis) => value + (deltas?.[v][axis] ?? 0))),
  );
}

before(async () => {
  studio = await startStudio('transfer');
  ({ page, folder, server } = studio);
  const { landmarks } = await savedFields();
  for (const side of SIDES) {
    const centres = await markers(side).evaluateAll((elements) =>
      elements.map((element) => {
        const { x, y, width, height } = element.getBoundingClientRect();
        return [Number(element.dataset.marker), [x + width / 2, y + height / 2]];
      }),
    );
    for (const [index, pixel] of centres) pixels[side][landmarks[index].name] = pixel;
  }
});

after(() => studio?.close());

test('it opens with the samples paired, and a slider moves both heads', async () => {
  const { source_landmarks: source, landmarks: target } = await savedFields();
  assert.deepEqual(new Set(source), new Set(landmarksOf('head')));
  assert.deepEqual(new Set(target), new Set(landmarksOf('other_head')));
  await run();
  await press('Neutral');
  await page.getByRole('slider', { name: 'jaw_open' }).press('End');
  await idle(page);
  const chin = target.findIndex(({ name }) => name === 'chin');
  for (const side of SIDES)
    assert.ok((await centreOf(marker(side, chin)))[1] > pixels[side].chin[1] + 10, side);
  await press('Before');
  await idle(page);
  assert.ok(distance(await centreOf(marker('target', chin)), pixels.target.chin) < 1);
  await press('Before');
  await press('Neutral');
});

test('a misplaced point makes the result out of date, and is then reported', async () => {
  assert.equal(await status(), 'fresh');
  await drag(pixels.target.nose_tip, pixels.target.cheek_left);
  assert.equal(await status(), 'stale');
  await undo();
  assert.equal(await status(), 'fresh');
  await headerButton(page, 'Redo').click();
  await run();
  assert.deepEqual(await page.locator('.pair-grid [data-status=doubtful]').allTextContents(), ['7']);
  assert.equal(await marker('target', 6).getAttribute('data-state'), 'doubtful');
  await page.getByText('A landmark pair looks misplaced').click();
  await page.getByText('pair 7 (nose_tip)').waitFor();
  await undo();
  await press('Neutral');
});

test('a reply that an edit has overtaken is not shown as current', async () => {
  const held = new Promise((resolve) => void page.route('**/v1/transfer', resolve, { times: 1 }));
  await press('Run transfer');
  const route = await held;
  await page.mouse.click(...pixels.source.forehead);
  await page.keyboard.press('Delete');
  await route.continue();
  await idle(page);
  assert.equal(await status(), 'stale');
  await press('Neutral');
});

test('a chosen pair is corrected on both heads, however small the correction', async () => {
  const before = await savedFields();
  await press('6');
  for (const [side, shift] of [
    ['source', 2],
    ['target', 11],
  ]) {
    const [x, y] = pixels[side].mouth_corner_left.map(Math.round);
    await page.mouse.click(x + shift, y);
    assertNear(await centreOf(marker(side, 5)), [x + shift, y], 0.8);
  }
  const after = await savedFields();
  for (const list of ['source_landmarks', 'landmarks'])
    assert.deepEqual(after[list].toSpliced(5, 1), before[list].toSpliced(5, 1));
  await undo();
  await undo();
  await press('Done');
});

test('a refused run says so, and names and marks the pair', async () => {
  // The first pair is not sent, so the API's sixth is the seventh on show.
  await press('1');
  await press('Delete pair');
  await page.route(
    '**/v1/transfer',
    (route) => refuse(route, 422, 'unsolvable', 'landmarks[5] is off mesh'),
    { times: 1 },
  );
  await run();
  assert.equal(await page.locator('.transfer-status').textContent(), 'That run failed. Check pair 7.');
  assert.match(await page.getByRole('alert').textContent(), /pair 7 is off other_head\.obj/);
  assert.equal(await marker('target', 6).getAttribute('data-state'), 'doubtful');
  await undo();
  assert.notEqual(await status(), 'refused');
});

test('following the guide with mirroring opens the jaw and closes the lids', async () => {
  await press('Clear points');
  await page.getByLabel('Mirror', { exact: true }).locator('visible=true').check();
  await press('Skip');
  assert.equal(await asked(), 'eye_outer_left');
  await press('Back');
  let steps = 0;
  for (let name = await asked(); name; name = await asked()) {
    assert.ok(++steps <= 12, `the guide still asks for ${name}`);
    for (const side of SIDES) await page.mouse.click(...pixels[side][name]);
  }
  for (const side of SIDES) assert.equal(await markers(side).count(), 19);
  await run();
  assert.equal(await status(), 'fresh');

  const mesh = JSON.parse(await download(page, 'json'));
  assert.deepEqual(mesh.vertices, verticesOf('other_head.obj'));
  const lips = ['lip_upper_inner', 'lip_lower_inner'];
  const opened = distance(...lips.map((name) => verticesOf('jaw_open.obj')[vertexOf('head', name)]));
  const ratio = gap(mesh, 'jaw_open', ...lips) / opened;
  assert.ok(ratio > 0.7 && ratio < 1.3, `the mouth opens ${ratio} times as far as the source's`);
  for (const half of ['left', 'right']) {
    const lids = [`lid_upper_${half}`, `lid_lower_${half}`];
    assert.ok(gap(mesh, 'blink', ...lids) < 0.15 * gap(mesh, null, ...lids), half);
  }
  await press('Neutral');
});

test('extra pairs are saved as a request that the API accepts, and load again', async () => {
  for (const side of SIDES) await page.mouse.click(...pixels[side].cheek_left);
  const fields = await savedFields();
  assert.equal(fields.landmarks.length, 21);
  const form = new FormData();
  form.set('request', JSON.stringify({ ...fields, format: 'json' }));
  for (const [field, name] of Object.entries({
    source: 'head.obj',
    mesh: 'other_head.obj',
    shapes: 'smile.obj',
  })) {
    form.set(field, new Blob([readFileSync(sample(name))]), name);
  }
  const reply = await (
    await fetch(new URL('v1/transfer', server.url), { method: 'POST', body: form })
  ).json();
  assert.deepEqual(reply.shapes[0], JSON.parse(await download(page, 'json')).shapes[0]);

  await press('Clear points');
  await dropFiles(page, '.guide', [writeFile('pairs.json', JSON.stringify(fields))]);
  assert.deepEqual(await savedFields(), fields);
  await dropFiles(page, '.guide', [
    writeFile('bad.json', '{"source_landmarks": [1], "landmarks": [999999]}'),
  ]);
  await page.getByText('is on vertex 999999, and other_head.obj has only').waitFor();
  assert.deepEqual(await savedFields(), fields);
});

test('a new target gets found points, the user’s on the source stay, and overlapping heads need none', async () => {
  const placed = (await savedFields()).source_landmarks.find(({ name }) => name === 'chin');
  await dropFiles(page, '[data-side=target] .viewport', [sample('head.obj')]);
  const fields = await savedFields();
  assert.equal(fields.landmarks.length, 68);
  assert.deepEqual(
    fields.source_landmarks.find(({ name }) => name === 'chin'),
    placed,
  );
  await press('Clear points');
  assert.equal(await asked(), 'eye_outer_right');
  await run();
  const chin = vertexOf('head', 'chin');
  const { vertices, shapes } = JSON.parse(await download(page, 'json'));
  const moved = shapes[1].deltas[chin].map((value, axis) => value + vertices[chin][axis]);
  assert.ok(distance(moved, verticesOf('jaw_open.obj')[chin]) < 0.05);
});

test('a shape that stretches a sealed mouth is marked', async () => {
  // The lips' rim is a ring of consecutive vertices, which OBJ counts from 1.
  const [upper, lower] = ['lip_upper_inner', 'lip_lower_inner'].map((name) => vertexOf('head', name) + 1);
  let text = readFileSync(sample('head.obj'), 'utf8');
  for (let k = -11; k < 11; k++) text += `f ${upper + k} ${upper + k + 1} ${lower - k - 1} ${lower - k}\n`;
  await dropFiles(page, '[data-side=target] .viewport', [writeFile('sealed.obj', text)]);
  await run();
  const marked = await page.locator('.is-doubtful .shape-name').allTextContents();
  assert.ok(marked.includes('jaw_open') && !marked.includes('blink'), String(marked));
});

test('dropped expressions are named as text, and a misfit does not lose the others', async () => {
  const odd = writeFile('<b>grin.obj', readFileSync(sample('smile.obj')));
  await dropFiles(page, '[data-side=source] .viewport', [odd]);
  const [chooser] = await Promise.all([page.waitForEvent('filechooser'), press('Add expressions')]);
  await chooser.setFiles([
    sample('other_head.obj'),
    writeFile('wink.obj', readFileSync(sample('blink.obj'))),
  ]);
  await page.getByText('Left out other_head.obj').waitFor();
  await press('Remove pucker');
  const names = ['smile', 'jaw_open', 'blink', 'brows_up', '<b>grin', 'wink'];
  assert.deepEqual(await page.locator('.shape-name').allTextContents(), names);
  const glb = await download(page, 'glb');
  assert.deepEqual(
    JSON.parse(glb.subarray(20, 20 + glb.readUInt32LE(12))).meshes[0].extras.targetNames,
    names,
  );
  assert.ok((await download(page, 'zip')).includes('wink.obj'));
  assert.deepEqual(JSON.parse(await download(page, 'gltf')).meshes[0].extras.targetNames, names);
  assert.deepEqual(studio.errors, []);
});

test('a long name keeps its end in sight', async () => {
  const name = 'a_very_long_name_for_mouthUpperUp_L';
  await dropFiles(page, '[data-side=source] .viewport', [
    writeFile(`${name}.obj`, readFileSync(sample('smile.obj'))),
  ]);
  const label = page.getByRole('button', { name, exact: true });
  const [whole, end] = [await label.boundingBox(), await label.locator('.name-end').boundingBox()];
  assert.match(await label.locator('.name-end').textContent(), /Up_L$/);
  assert.ok(end.x + end.width <= whole.x + whole.width);
});

test('Wrap lays the source on the target, and keeps the source’s faces', async () => {
  await headerButton(page, 'New').click();
  await idle(page);
  const atRest = await picture(page, '[data-side=source]');
  await page.getByRole('radio', { name: 'Wrap' }).check();
  await press('Run wrap');
  assert.ok(!(await picture(page, '[data-side=source]')).equals(atRest));
  const wrapped = readObj(await download(page, 'obj'));
  assert.deepEqual(wrapped.faces, readObj(readFileSync(sample('head.obj'))).faces);
  for (const name of ['nose_tip', 'chin', 'mouth_corner_left'])
    assertNear(
      wrapped.vertices[vertexOf('head', name)],
      verticesOf('other_head.obj')[vertexOf('other_head', name)],
      0.3,
    );
  assert.deepEqual(studio.errors, []);
});
