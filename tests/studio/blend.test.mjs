import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import {
  assertNear,
  chooseFiles,
  distance,
  download,
  dropFiles,
  headerButton,
  idle,
  objOf,
  readObj,
  SAMPLES,
  saved,
  startStudio,
} from './harness.mjs';

const samplePath = (name) => join(SAMPLES, `${name}.obj`);
const [head, smile, blink] = ['head', 'smile', 'blink'].map((name) =>
  readObj(readFileSync(samplePath(name), 'utf8')),
);
const LEFT_LID = 1738;
const RIGHT_LID = 2181;
/** In view heights from the middle of the view. */
const ACROSS_LEFT_EYE = [
  [0.02, -0.06],
  [0.19, -0.06],
];

let studio, page, folder, server;

before(async () => {
  studio = await startStudio('blend');
  ({ page, folder, server } = studio);
});

after(async () => {
  await studio?.close();
  assert.deepEqual(studio.errors, []);
});

const card = (name) => page.getByRole('group', { name, exact: true });
const names = () => page.locator('.source-name').allTextContents();
const shown = async () => readObj((await download(page, 'obj')).toString()).vertices;

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await idle(page);
}

async function spray([from, to], steps = 4) {
  const box = await page.locator('.viewport:has(.easel-caption)').boundingBox();
  const pixel = ([x, y]) =>
    [box.x + box.width / 2 + x * box.height, box.y + (0.5 + y) * box.height].map(Math.round);
  await page.mouse.move(...pixel(from));
  await page.mouse.down();
  await page.mouse.move(...pixel(to), { steps });
  await page.mouse.up();
  await idle(page);
}

function file(name, content) {
  writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return join(folder, name);
}

const savedMix = async () => JSON.parse(await saved(page));

/** The API's weights for a saved source's strokes, on a surface given here. */
async function weightsOn(mesh, source) {
  const reply = await fetch(new URL('v1/weights', server.url), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ mesh, weights: source.weights }),
  });
  assert.equal(reply.status, 200);
  return (await reply.json()).weights;
}

const blinkWeights = async () => weightsOn(blink, (await savedMix()).sources[0]);

/** Asserts that the download is the head plus each [expression, weight of a vertex]. */
async function assertMix(...terms) {
  const vertices = await shown();
  assert.equal(vertices.length, head.vertices.length);
  head.vertices.forEach((rest, v) => {
    const expected = rest.map((value, axis) =>
      terms.reduce((sum, [posed, weight]) => sum + weight(v) * (posed.vertices[v][axis] - value), value),
    );
    assert.ok(distance(vertices[v], expected) < 1e-4, `vertex ${v} is at ${vertices[v]}, not ${expected}`);
  });
}

const assertWink = (weights) => assertMix([blink, (v) => weights[v]], [smile, () => 1.25]);

async function assertPeak(weights) {
  const caption = await page.locator('.easel-caption').textContent();
  assert.match(caption, new RegExp(`Peak ${Math.round(100 * Math.max(...weights))}%`));
}

let firstPass;

test('a blink painted on one eye mixes with a smile at 125%', async () => {
  assert.deepEqual(await names(), ['blink', 'smile']);
  await card('smile').getByRole('slider').fill('1.25');
  await page.getByRole('radio', { name: 'Add up' }).check();
  await page.getByRole('slider', { name: 'Ceiling' }).fill('4');
  await press('1');
  await spray(ACROSS_LEFT_EYE);
  firstPass = await blinkWeights();
  assert.ok(firstPass[LEFT_LID] > 0.3, `the lid has ${firstPass[LEFT_LID]}`);
  assert.equal(firstPass[RIGHT_LID], 0);
  await assertWink(firstPass);
  await assertPeak(firstPass);
});

test('a second pass adds as much again, with evenly spaced puffs at any event rate', async () => {
  await spray(ACROSS_LEFT_EYE, 1);
  const [slow, quick] = (await savedMix()).sources[0].weights.strokes;
  assert.ok(slow.points.length >= 5);
  assert.deepEqual(
    quick.points.map((point) => point.triangle),
    slow.points.map((point) => point.triangle),
  );
  const triangles = blink.faces.flatMap((face) =>
    face.slice(2).map((corner, i) => [face[0], face[i + 1], corner]),
  );
  const places = quick.points.map(({ triangle, barycentric }) =>
    [0, 1, 2].map((axis) =>
      triangles[triangle].reduce((sum, v, i) => sum + barycentric[i] * blink.vertices[v][axis], 0),
    ),
  );
  for (let i = 1; i < places.length; i++) {
    const gap = distance(places[i - 1], places[i]) / quick.radius;
    // The step from the nose onto the lid, which lies behind it, is longer.
    assert.ok(gap > 0.23 && gap < 0.35, `a gap of ${gap} radii`);
  }
  await assertWink(firstPass.map((weight) => 2 * weight));
});

test('erasing takes a pass away, and each stroke is one step of undo', async () => {
  await press('e');
  await spray(ACROSS_LEFT_EYE);
  await assertWink(firstPass);
  await press('a', 'Control+z');
  await assertWink(firstPass.map((weight) => 2 * weight));
  await press('Control+z', 'Control+z');
  await assertWink(firstPass.map(() => 1));
  await press('Control+Shift+z');
  await assertPeak(firstPass);
});

test('saved weights load again after clearing, and a bad file changes nothing', async () => {
  const recipe = await savedMix();
  await card('blink').getByRole('button', { name: 'Clear paint' }).click();
  await assertWink(firstPass.map(() => 1));
  await chooseFiles(page, /^Load/, file('wink.json', recipe));
  recipe.sources[0].weights.strokes[0].points[0].triangle = 1e6;
  await chooseFiles(page, /^Load/, file('bad.json', recipe));
  await page.getByText(/blink\.obj, stroke 1, point 1, triangle/).waitFor();
  await assertWink(firstPass);
});

test('the mirror paints both eyes', async () => {
  await press('m');
  await spray(ACROSS_LEFT_EYE);
  await press('m');
  assert.ok(Math.abs((await blinkWeights())[RIGHT_LID] - firstPass[LEFT_LID]) < 0.01);
});

test('Everywhere and Painted switch by mouse and by keyboard, and Save keeps the strokes either way', async () => {
  const painted = await savedMix();
  const weights = await blinkWeights();
  await page.getByRole('radio', { name: 'Everywhere' }).click();
  await assertWink(weights.map(() => 1));
  const everywhere = await savedMix();
  const parts = Object.fromEntries(
    ['head', 'blink', 'smile'].map((name) => [`${name}.obj`, readFileSync(samplePath(name))]),
  );
  assertNear(
    (await studio.ask('blend', { ...everywhere, ...parts, format: 'json' })).vertices[RIGHT_LID],
    (await shown())[RIGHT_LID],
  );

  await card('blink').getByRole('button', { name: 'Clear paint' }).click();
  await chooseFiles(page, /^Load/, file('everywhere.json', everywhere));
  await page.getByRole('radio', { name: 'Everywhere' }).press('ArrowRight');
  await assertWink(weights);
  assert.deepEqual(await savedMix(), painted);
});

test('paint stops at 100% until the ceiling is raised', async () => {
  await card('blink').getByRole('button', { name: 'Clear paint' }).click();
  await page.reload();
  await idle(page);
  await page.getByRole('slider', { name: 'Flow' }).fill('1');
  await spray(ACROSS_LEFT_EYE);
  assert.equal(Math.max(...(await blinkWeights())), 1);
  await page.getByRole('slider', { name: 'Ceiling' }).fill('1.5');
  await spray(ACROSS_LEFT_EYE);
  assert.equal(Math.max(...(await blinkWeights())), 1.5);
  await page.getByRole('slider', { name: 'Flow' }).fill('0.15');
});

test('letters typed at the menu of samples add none', async () => {
  await page.getByRole('combobox', { name: 'Add a sample' }).focus();
  await press('s', 'b', 'j', 'a');
  assert.deepEqual(await names(), ['blink', 'smile']);
});

test('saved weights know their meshes by content, and name all that are missing', async () => {
  const own = Object.entries({ head, smile }).map(([name, { vertices, faces }]) =>
    file(`${name}.obj`, objOf({ vertices: vertices.map(([x, y, z]) => [1.1 * x, y, z]), faces })),
  );
  const before = await savedMix();
  await chooseFiles(page, 'Change the base', own);
  await spray(ACROSS_LEFT_EYE);
  for (const name of ['blink', 'smile'])
    await page
      .getByRole('button', { name: `Remove ${name}` })
      .first()
      .click();
  const [recipe, mixed] = [file('own.json', await savedMix()), await shown()];
  assert.equal(mixed[LEFT_LID][0].toFixed(1), (1.1 * head.vertices[LEFT_LID][0]).toFixed(1));

  // With the samples of the same names open, the store still has the right files.
  async function startOver() {
    await headerButton(page, 'New').click();
    await idle(page);
    await page.reload();
    await idle(page);
  }
  await startOver();
  await chooseFiles(page, /^Load/, recipe);
  assert.deepEqual(await shown(), mixed);

  await startOver();
  for (const { id } of Object.values(JSON.parse(readFileSync(recipe)).extras.files))
    assert.ok((await fetch(`${server.url}/v1/meshes/${id}`, { method: 'DELETE' })).ok);
  await chooseFiles(page, /^Load/, recipe);
  assert.match(await page.locator('.message.is-error').textContent(), /painted with head\.obj, smile\.obj/);
  await dropFiles(page, '.stage', [...own, recipe]);
  assert.deepEqual(await shown(), mixed);
  await chooseFiles(page, /^Load/, file('before.json', before));
});

test('a warning names the expression’s file, and marks its card', async () => {
  const far = file(
    'far.obj',
    objOf({ ...smile, vertices: smile.vertices.map(([x, y, z]) => [x + 50, y, z]) }),
  );
  await chooseFiles(page, 'Add files', far);
  assert.match(await page.locator('.messages').textContent(), /most of far\.obj/);
  assert.deepEqual(await page.locator('.source.is-doubtful .source-name').allTextContents(), ['far']);
  await press('Control+z');
});

test('another head, dropped on the list or on a painted face, does not replace the base', async () => {
  for (const place of ['.sources', '.stage']) {
    await dropFiles(page, place, [samplePath('other_head')]);
    assert.equal(await page.locator('.base-name').textContent(), 'head.obj');
    assert.deepEqual(await names(), ['blink', 'smile']);
    await page.locator('.refusal').getByRole('button', { name: 'Dismiss' }).click();
  }
});

test('a mesh of another vertex count is refused, and can become the base', async () => {
  await chooseFiles(page, 'Add files', samplePath('other_head'));
  assert.match(
    await page.locator('.refusal').textContent(),
    /other_head\.obj was not added: it has [\d,]+ vertices/,
  );
  assert.deepEqual(await names(), ['blink', 'smile']);
  await page.getByRole('button', { name: 'Make it the base' }).click();
  await idle(page);
  assert.deepEqual(await shown(), readObj(readFileSync(samplePath('other_head'), 'utf8')).vertices);
});

const blinkDeltas = blink.vertices.map((posed, v) =>
  posed.map((value, axis) => value - head.vertices[v][axis]),
);
const reordered = { vertices: blink.vertices, faces: [...blink.faces].reverse() };

for (const [kind, surface, add] of [
  [
    'a morph target',
    blink,
    async () => {
      await chooseFiles(
        page,
        'Change the base',
        file('rig.json', { ...head, shapes: [{ name: '<b>shut', deltas: blinkDeltas }] }),
      );
      await page.getByRole('combobox', { name: 'Add a morph target' }).selectOption('<b>shut');
    },
  ],
  [
    'a source without faces',
    blink,
    () => dropFiles(page, '.add-source', [file('a.json', { vertices: blink.vertices })]),
  ],
  [
    'a source with its faces in another order',
    reordered,
    () => chooseFiles(page, 'Add files', file('b.json', reordered)),
  ],
]) {
  test(`strokes land on the posed surface of ${kind}`, async () => {
    await add();
    await page.locator('.source').waitFor();
    await idle(page);
    await spray(ACROSS_LEFT_EYE);
    const weights = await weightsOn(surface, (await savedMix()).sources[0]);
    assert.ok(Math.abs(weights[LEFT_LID] - firstPass[LEFT_LID]) < 0.01);
    await assertPeak(weights);
    await assertMix([blink, (v) => weights[v]]);
    await page.getByRole('button', { name: /^Remove/ }).click();
  });
}
