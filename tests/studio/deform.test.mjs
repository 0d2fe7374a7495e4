import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { assertNear, download, dropFiles, idle, readObj, SAMPLES, saved, startStudio } from './harness.mjs';

const sample = (name) => join(SAMPLES, name);
const rest = readObj(readFileSync(sample('head.obj'), 'utf8')).vertices;
const smile = JSON.parse(readFileSync(sample('smile.landmarks.json'), 'utf8'));
const landmarks = JSON.parse(readFileSync(sample('head.landmarks.json'), 'utf8'));
const vertexOf = (name) => landmarks.find((each) => each.name === name).vertex;
const [LEFT, RIGHT] = ['mouth_corner_left', 'mouth_corner_right'];

let studio, page, folder, server;

before(async () => {
  studio = await startStudio('deform');
  ({ page, folder, server } = studio);
});

afterEach(async () => {
  await page.unrouteAll({ behavior: 'wait' });
  const undo = button('Undo');
  while (await undo.isEnabled()) await page.keyboard.press('Control+z');
  await idle(page);
});

after(() => studio?.close());

const button = (name) => page.getByRole('button', { name, exact: true });
const rows = () => page.locator('.deform-list .list-item');
const motionOf = (vertices, vertex) => vertices[vertex].map((value, axis) => value - rest[vertex][axis]);
const gap = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const largestGap = (a, b) => Math.max(...a.map((point, vertex) => gap(point, b[vertex])));

async function downloaded() {
  await idle(page);
  return readObj((await download(page, 'obj')).toString()).vertices;
}

async function markerAt(name) {
  const id = landmarks.findIndex((each) => each.name === name) + 1;
  const box = await page.locator(`.stage:visible [data-marker="${id}"]`).boundingBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

async function drag([x, y], right, up) {
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x + right, y - up, { steps: 3 });
  await page.mouse.up();
}

async function load(json) {
  const path = join(folder, 'landmarks.json');
  writeFileSync(path, typeof json === 'string' ? json : JSON.stringify(json));
  await dropFiles(page, '.stage:visible', [path]);
}

test('a drag takes the vertex and its mirror image with the mouse, and is one undo step', async () => {
  const [left, right] = [await markerAt(LEFT), await markerAt(RIGHT)];
  // The camera faces the head, and both corners are equally far from it.
  const pixel = gap(rest[vertexOf(LEFT)], rest[vertexOf(RIGHT)]) / gap(left, right);
  await drag(left, 12, 18);
  const moved = await downloaded();
  assertNear(motionOf(moved, vertexOf(LEFT)), [12 * pixel, 18 * pixel, 0], pixel / 2);
  assertNear(motionOf(moved, vertexOf(RIGHT)), [-12 * pixel, 18 * pixel, 0], pixel / 2);
  assertNear(await markerAt(LEFT), [left[0] + 12, left[1] - 18], 1);
  const far = rest.flatMap(([, y, z], vertex) =>
    y > rest[vertexOf('forehead')][1] && z < 0 ? [vertex] : [],
  );
  assert.ok(far.length > 50);
  for (const vertex of far) assertNear(moved[vertex], rest[vertex], pixel / 2);

  await button('Undo').click();
  assert.ok(await button('Undo').isDisabled());
  assert.ok(largestGap(await downloaded(), rest) < 1e-4);
  await button('Redo').click();
  assert.deepEqual(await downloaded(), moved);
});

test('mirroring keeps the chin on the midline, and without it each landmark is free', async () => {
  await drag(await markerAt('chin'), 20, -15);
  const [x, y] = motionOf(await downloaded(), vertexOf('chin'));
  assert.ok(Math.abs(x) < 1e-4 && y < -0.2, `${x}, ${y}`);
  await page.keyboard.press('m');
  await drag(await markerAt('chin'), 20, 0);
  await drag(await markerAt(LEFT), 0, 15);
  await page.keyboard.press('m');
  const moved = await downloaded();
  assert.ok(motionOf(moved, vertexOf('chin'))[0] > 0.2 && motionOf(moved, vertexOf(LEFT))[1] > 0.2);
  assertNear(moved[vertexOf(RIGHT)], rest[vertexOf(RIGHT)]);
});

for (const kernel of ['auto', 'layered']) {
  test(`landmarks added to a smile leave it as it is (${kernel})`, async () => {
    await button('Try a smile').click();
    await page.getByLabel('Kernel').selectOption(kernel);
    await page.getByRole('slider', { name: 'Strength' }).fill('1.5');
    const smiling = await downloaded();
    for (const { vertex, displacement } of smile)
      assertNear(
        motionOf(smiling, vertex),
        displacement.map((value) => 1.5 * value),
      );
    const [x, y] = await markerAt(LEFT);
    await page.mouse.click(x + 25, y + 15);
    assert.ok(largestGap(await downloaded(), smiling) < 0.01);
    assert.equal(await rows().count(), smile.length + 2);
  });
}

test('keys nudge in three axes and delete a pair; motions can be reset and all cleared', async () => {
  await page.mouse.click(...(await markerAt(LEFT)));
  for (const key of ['ArrowRight', 'ArrowUp', 'ArrowUp', 'Shift+PageUp']) await page.keyboard.press(key);
  const motion = motionOf(await downloaded(), vertexOf(LEFT));
  assert.ok(motion[0] > 0.01);
  assertNear(motion, [motion[0], 2 * motion[0], 5 * motion[0]]);
  await button('Reset motions').click();
  assert.ok(largestGap(await downloaded(), rest) < 1e-4);
  await page.keyboard.press('Delete');
  assert.equal(await rows().count(), landmarks.length - 2);
  assert.equal(await rows().filter({ hasText: 'mouth_corner' }).count(), 0);
  await button('Clear all').click();
  assert.equal(await rows().count(), 0);
});

test('the width starts at the reported value, can be slid, and can go back to automatic', async () => {
  const [reply] = await Promise.all([page.waitForResponse(/v1\/deform/), button('Try a smile').click()]);
  const { c } = JSON.parse(reply.headers()['facewarp-report']).settings;
  const automatic = await downloaded();
  const width = page.getByRole('slider', { name: 'Width (c)' });
  assert.equal(Number(await width.getAttribute('aria-valuetext')), Number(c.toPrecision(3)));
  await width.click({ position: { x: 40, y: 4 } });
  assert.ok(largestGap(await downloaded(), automatic) > 0.1);
  await page.getByLabel('Automatic width').check();
  assert.deepEqual(await downloaded(), automatic);
});

test('a late reply does not overwrite a newer face', async () => {
  const canvas = page.locator('.stage:visible canvas');
  const picture = async () => {
    await idle(page);
    return canvas.screenshot();
  };
  await button('Clear all').click();
  const bare = await picture();
  const held = new Promise((resolve) => page.route(/v1\/deform/, resolve, { times: 1 }));
  await button('Try a smile').click();
  const late = await held;
  await button('Clear all').click();
  await late.continue();
  assert.ok((await picture()).equals(bare));

  // A landmark placed meanwhile takes its motion from the face that was last asked for.
  await button('Try a smile').click();
  const smiling = await picture();
  assert.ok(!smiling.equals(bare));
  const heldAgain = new Promise((resolve) => page.route(/v1\/deform/, resolve, { times: 1 }));
  await page.getByRole('slider', { name: 'Strength' }).fill('2');
  const doubled = await heldAgain;
  await button('Reset motions').click();
  const [x, y] = await markerAt(LEFT);
  await page.mouse.click(x + 25, y + 15);
  await doubled.continue();
  assert.ok(largestGap(await downloaded(), rest) < 1e-4);
  assert.equal(await rows().count(), smile.length + 2);
});

test('a saved file is a request that the API takes, and loads again', async () => {
  await drag(await markerAt(LEFT), 10, 10);
  await page.getByLabel('Kernel').selectOption('wendland');
  const shown = await downloaded();
  const request = JSON.parse(await saved(page));
  const headers = { 'Content-Type': 'application/json' };
  const reply = await fetch(new URL('v1/deform', server.url), {
    method: 'POST',
    headers,
    body: JSON.stringify(request),
  });
  assert.deepEqual(readObj(await reply.text()).vertices, shown);
  await button('Clear all').click();
  await page.getByLabel('Kernel').selectOption('auto');
  await load(`\ufeff${JSON.stringify(request, null, 2).replaceAll('\n', '\r\n')}`);
  assert.deepEqual(await downloaded(), shown);
});

test("the API's other forms of location load", async () => {
  const [chin, nose, corner] = ['chin', 'nose_tip', LEFT].map(vertexOf);
  const firstCorner = readObj(readFileSync(sample('head.obj'), 'utf8')).faces[0][0];
  await load([
    nose,
    rest[vertexOf('forehead')],
    { name: '<b>chin</b>', position: rest[chin], displacement: [0, -0.5, 0] },
    { vertex: corner, target: rest[corner].map((value) => value + 0.25) },
    { triangle: 0, barycentric: [1, 0, 0], displacement: [0.1, 0, 0] },
  ]);
  const moved = await downloaded();
  assertNear(motionOf(moved, nose), [0, 0, 0]);
  assertNear(motionOf(moved, vertexOf('forehead')), [0, 0, 0]);
  assertNear(motionOf(moved, chin), [0, -0.5, 0]);
  assertNear(motionOf(moved, corner), [0.25, 0.25, 0.25]);
  assertNear(motionOf(moved, firstCorner), [0.1, 0, 0]);
  assert.match(await rows().nth(2).innerText(), /<b>chin<\/b>/);

  await load({
    landmarks: [
      { name: 'a', vertex: chin },
      { name: 'b', vertex: nose },
    ],
    displacements: [
      { name: 'b', position: [0, 0, 0.5] },
      { name: 'a', position: [0, 0, 0] },
    ],
  });
  assertNear(motionOf(await downloaded(), nose), [0, 0, 0.5]);
});

test('a click on a lash lands on the skin behind it, unless Alt is held', async () => {
  const skin = ['-19 -19 0', '19 -19 0', '19 19 0', '-19 19 0', '0 -0.9 0'];
  const lash = [skin[4], '0.5 0.2 0.1', '-0.5 0.2 0.1'];
  const faces = ['1 2 5', '2 3 5', '3 4 5', '4 1 5', '6 7 8'];
  const path = join(folder, 'lash.obj');
  writeFileSync(path, [...[...skin, ...lash].map((v) => `v ${v}`), ...faces.map((f) => `f ${f}`)].join('\n'));
  await dropFiles(page, '.stage:visible', [path]);
  const placed = async (modifiers) => {
    await page.locator('.stage:visible .viewport').click({ modifiers });
    await idle(page);
    return JSON.parse(await saved(page)).landmarks[0].triangle;
  };
  assert.equal(await placed(['Alt']), 4);
  await button('Clear all').click();
  assert.equal(await placed([]), 2);
});

test('a dropped mesh replaces the head, and files that do not suit it are refused', async () => {
  const request = JSON.parse(await saved(page));
  await dropFiles(page, '.stage:visible', [sample('other_head.obj')]);
  assert.equal(await rows().count(), 0);
  const stage = await page.locator('.stage:visible').boundingBox();
  await page.mouse.click(stage.x + stage.width / 2 + 50, stage.y + stage.height / 2 + 40);
  for (const [file, message] of [
    [request, /saved for another mesh than other_head.obj/],
    [[99999], /landmarks\.json.*point 1 .*99999/s],
    [{ landmarks: [1, 99999] }, /for another mesh: point 2 is on vertex 99999/],
    [[[500.5, 0, 0]], /for another mesh, or in other units/],
    [{ landmarks: [{ vertex: 1, displacement: [1, 2] }] }, /displacement of point 1 must be three numbers/],
    ['[1, 2', /not valid JSON|cannot be read/],
  ]) {
    await load(file);
    assert.match(await page.locator('body').innerText(), message);
    assert.equal(await rows().count(), 2);
  }
  const other = readObj(readFileSync(sample('other_head.obj'), 'utf8')).vertices;
  assert.deepEqual(await downloaded(), other);
  assert.deepEqual(studio.errors, []);
});

test('letters are shortcuts while a menu has the focus', async () => {
  const kernel = page.getByLabel('Kernel');
  await kernel.focus();
  await kernel.selectOption('layered');
  for (const key of ['w', 'm', 'g', 's']) await page.keyboard.press(key);
  assert.equal(await kernel.inputValue(), 'layered');
  assert.equal(await button('Wireframe').getAttribute('aria-pressed'), 'true');
  assert.equal(await page.getByLabel('Mirror left and right').isChecked(), false);
  for (const key of ['w', 'm', 'ArrowDown']) await page.keyboard.press(key);
  assert.equal(await kernel.inputValue(), 'gaussian');
});

test('arrows in the list choose a landmark, and move none', async () => {
  await rows().nth(2).click();
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp', 'ArrowRight']) await page.keyboard.press(key);
  assert.equal(await page.locator('.deform-list .is-selected .name').textContent(), landmarks[4].name);
  assert.ok(await button('Undo').isDisabled());
});

for (const key of ['Control+z', 'Escape']) {
  test(`${key} calls off the drag of a landmark or a slider, and nothing before it`, async () => {
    await drag(await markerAt('chin'), 0, -15);
    const before = await saved(page);
    const slider = await page.getByRole('slider', { name: 'Strength' }).boundingBox();
    for (const [x, y] of [await markerAt(LEFT), [slider.x + 30, slider.y + 8]]) {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(x + 20, y - 2, { steps: 2 });
      await page.keyboard.press(key);
      await page.mouse.move(x + 40, y - 4, { steps: 2 });
      await page.mouse.up();
      assert.equal(String(await saved(page)), String(before));
    }
    assert.equal(await page.getByRole('slider', { name: 'Strength' }).inputValue(), '1');
    await button('Undo').click();
    assert.ok(await button('Undo').isDisabled());
  });
}

test('a refusal names the landmarks as the list does, and marks them', async () => {
  const pulled = (z, name) => ({ name, vertex: vertexOf('chin'), displacement: [0, 0, z] });
  await load({ landmarks: [vertexOf('nose_tip'), pulled(1), pulled(2, 'tug')] });
  const message = await page.getByRole('alert').textContent();
  assert.match(message, /Landmark 2.*tug/);
  assert.doesNotMatch(message, /landmarks\[/);
  assert.deepEqual(await page.locator('.deform-list .is-doubtful .name').allTextContents(), [
    'Landmark 2',
    'tug',
  ]);
  assert.equal(await page.locator('[data-marker][data-state=doubtful]').count(), 2);
});

test('what Save writes with no landmarks loads again', async () => {
  await button('Clear all').click();
  const empty = String(await saved(page));
  await button('Undo').click();
  await load(empty);
  assert.deepEqual([await rows().count(), await page.getByRole('alert').count()], [0, 0]);
});
