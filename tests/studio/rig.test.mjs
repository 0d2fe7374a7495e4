import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import {
  assertNear,
  centreOf,
  chooseFiles,
  download,
  drag,
  dropFiles,
  gltfOf,
  headerButton,
  idle,
  picture,
  press,
  refuse,
  SAMPLES,
  saved,
  shareOfColour,
  startStudio,
} from './harness.mjs';

const HEAD = join(SAMPLES, 'head.obj');
let studio, page, glb;

before(async () => {
  studio = await startStudio('');
  ({ page } = studio);
  glb = studio.character();
});

afterEach(() => assert.deepEqual(studio.errors.splice(0), []));

after(() => studio?.close());

const slider = (name) => page.getByRole('slider', { name, exact: true, includeHidden: true });
const weightOf = async (name) => Number(await slider(name).inputValue());
const status = () => page.locator('.rig-status').textContent();
const namesIn = (file) => gltfOf(file).meshes.flatMap(({ extras }) => extras?.targetNames ?? []);

/** In view heights from the middle of the view, whose height depends on the bar below it. */
async function placeInView(marker) {
  await idle(page);
  const view = page.locator('.viewport');
  const [point, middle, { height }] = [
    await centreOf(marker),
    await centreOf(view),
    await view.boundingBox(),
  ];
  return point.map((value, axis) => (value - middle[axis]) / height);
}

test('a dropped character is rigged and plays, with no click', async () => {
  assert.equal(await page.getByRole('tab', { selected: true }).textContent(), 'Rig');
  await page.emulateMedia({ reducedMotion: 'no-preference' });
  await dropFiles(page, '.rig-welcome', [studio.file('me.glb', glb)]);
  await page.waitForFunction(() =>
    [...document.querySelectorAll('.shape-row input')].some(({ value }) => value > 0),
  );
  await press(page, 'Pause');
  await page.emulateMedia({ reducedMotion: 'reduce' });
  assert.equal(await status(), '67 shapes.');

  await slider('Time').fill('10.5');
  assert.deepEqual([await weightOf('eyeBlinkLeft'), await weightOf('eyeBlinkRight')], [1, 0]);
});

test('sliders are grouped by the part of the face, and move it', async () => {
  const counts = await page.locator('.shape-group summary').allTextContents();
  assert.deepEqual(counts, [
    'Brows5',
    'Eyes14',
    'Cheeks and nose5',
    'Mouth23',
    'Jaw and tongue5',
    'Speech15',
  ]);
  await press(page, 'Neutral');
  const iris = async () => shareOfColour(page, await picture(page), [70, 120, 100], 22);
  const open = await iris();
  for (const side of ['Left', 'Right']) await slider(`eyeBlink${side}`).fill('1');
  assert.ok((await iris()) < 0.2 * open, 'the lids do not hide the eyes');
});

test('the download is the file that came in, with its shapes', async () => {
  assert.equal(await page.getByLabel('Download format').inputValue(), 'glb');
  const rigged = await download(page);
  assert.equal(new Set(namesIn(rigged)).size, 67);
  for (const list of ['images', 'materials', 'animations'])
    assert.equal(gltfOf(rigged)[list].length, gltfOf(glb)[list].length);
});

test('a character that has a rig keeps it, until it is to be replaced', async () => {
  await dropFiles(page, '.stage', [studio.file('rigged.glb', await download(page))]);
  assert.match(await status(), /whole rig already, and keeps its 67 shapes/);
  await page.getByLabel('Shapes it has').selectOption('backup');
  await idle(page);
  assert.equal(await status(), '67 shapes were made, beside 67 of its own.');
  assert.equal(await page.locator('.shape-group summary').last().textContent(), 'Its other shapes67');
  await press(page, 'Undo');
  await press(page, 'Undo');
});

test('a dropped Live Link Face take is scrubbed, and is still there after a reload', async () => {
  const rows = Array.from({ length: 121 }, (_, frame) => {
    const timecode = `10:00:0${Math.floor(frame / 60)}:${String(frame % 60).padStart(2, '0')}.000`;
    return [timecode, 3, frame / 120, 0.25, 0.1];
  });
  const text = ['Timecode,BlendShapeCount,JawOpen,MouthSmileLeft,HeadYaw', ...rows].join('\r\n');
  await dropFiles(page, '.stage', [studio.file('dropped.csv', text)]);
  assert.equal(await page.locator('.player-title').textContent(), 'dropped.csv');
  await chooseFiles(page, /^Open$/, studio.file('take.csv', text));
  await page.reload();
  await idle(page);
  assert.equal(await page.locator('.player-title').textContent(), 'take.csv');
  await slider('Time').fill('1.5');
  assert.deepEqual([await weightOf('jawOpen'), await weightOf('mouthSmileLeft')], [0.75, 0.25]);

  await dropFiles(page, '.stage', [studio.file('shopping.csv', 'eggs,milk\nsix,one\n')]);
  assert.match(await page.getByRole('alert').textContent(), /shopping\.csv.*As a take.*As landmarks/);
  await press(page, 'Remove the take');
  assert.equal(await slider('Time').getAttribute('max'), '12');
});

test('a dragged landmark goes into the rig, is saved, and loads from a table too', async () => {
  await page.getByLabel('Adjust landmarks').check();
  assert.equal(await page.locator('[data-marker]').count(), 68);
  const corner = page.locator('[data-marker="54"]');
  const [x, y] = (await centreOf(corner)).map(Math.round);
  const sent = page.waitForResponse('**/v1/rig');
  await drag(page, [x + 1, y], [x + 9, y - 6]);
  assertNear(await centreOf(corner), [x + 9, y - 6], 1);
  const file = await saved(page);
  const { landmarks } = JSON.parse(file);
  assert.deepEqual(
    landmarks.map(({ name }) => name),
    ['mouth_corner_left'],
  );

  const { position, triangle } = (await studio.ask('landmarks', { mesh: glb, landmarks })).landmarks[54];
  assert.equal((await (await sent).json()).report.settings.landmarks[54].triangle, triangle);
  for (const path of [
    studio.file('saved.json', file),
    studio.file('typed.csv', `mouth_corner_left,${position}\n`),
  ]) {
    await press(page, 'Reset');
    assertNear(await centreOf(corner), [x, y], 1);
    await dropFiles(page, '.stage', [path]);
    assertNear(await centreOf(corner), [x + 9, y - 6], 1);
  }
  await press(page, 'Done');
});

test('a finding points at its place on the face, and shows its shape', async () => {
  const marks = JSON.parse(readFileSync(join(SAMPLES, 'head.landmarks.json')));
  const [chin, corner] = ['chin', 'mouth_corner_left'].map(
    (name) => marks.find((each) => each.name === name).vertex,
  );
  await page.route(
    '**/v1/rig',
    async (route) => {
      const response = await route.fetch();
      const json = await response.json();
      const code = 'folded_shape';
      json.report.warnings = [
        { code, detail: `near vertex ${chin} the mesh folds over in: jawOpen, browInnerUp` },
      ];
      json.report.warnings.push({
        code: 'mouth_left_sealed',
        detail: 'to cut there, give the landmarks mouth_corner_left',
      });
      json.report.flaws = [
        { code, shape: 'jawOpen', vertex: chin },
        { code, shape: 'browInnerUp', vertex: corner },
      ];
      await route.fulfill({ json });
    },
    { times: 1 },
  );
  await dropFiles(page, '.stage', [HEAD]);
  await page.getByLabel('Adjust landmarks').check();
  const onChin = await placeInView(page.locator('[data-marker="8"]'));
  const onCorner = await placeInView(page.locator('[data-marker="54"]'));
  const ring = page.locator('[data-state=finding]');
  await press(page, 'A cloned shape folds over');
  assert.equal(await page.locator('.finding p').first().textContent(), 'At the ring, the mesh folds over.');
  assert.equal(await weightOf('jawOpen'), 1);
  await press(page, 'Neutral');
  assertNear(await placeInView(ring), onChin, 0.05);

  await page.locator('.finding-shape').last().click();
  await idle(page);
  assert.deepEqual([await weightOf('jawOpen'), await weightOf('browInnerUp')], [0, 1]);
  assertNear(await placeInView(ring), onCorner, 0.02);

  await press(page, 'The mouth was not opened');
  assert.equal(await page.locator('.guide').getAttribute('data-landmark'), 'mouth_corner_left');
});

test('an OBJ in centimetres leaves as a GLB that is true to size, or as OBJs', async () => {
  const { accessors, meshes } = gltfOf(await download(page));
  const { min, max } = accessors[meshes[0].primitives[0].attributes.POSITION];
  assert.ok(max[0] - min[0] > 0.14 && max[0] - min[0] < 0.2, `the head is ${max[0] - min[0]} m wide`);
  assert.ok((await download(page, 'zip')).includes('jawOpen.obj'));
});

test('an FBX is shown in its materials, and leaves as an FBX', async () => {
  const stored = await (await fetch(`${studio.server.url}/v1/meshes`, { method: 'POST', body: glb })).json();
  const fbx = await (await fetch(`${studio.server.url}/v1/meshes/${stored.id}?format=fbx`)).arrayBuffer();
  await page.reload();
  await idle(page);
  await dropFiles(page, '.stage', [studio.file('me.fbx', Buffer.from(fbx))]);
  assert.ok((await shareOfColour(page, await picture(page), [70, 120, 100], 22)) > 1e-4);
  const rigged = await download(page);
  assert.ok(String(rigged).startsWith('Kaydara FBX') && rigged.includes('eyeBlinkLeft'));
});

test('a mouth that gains teeth shows them, among the file’s own textures', async () => {
  const toothless = studio.character('teeth_upper', 'teeth_lower', 'tongue', 'shirt');
  await dropFiles(page, '.stage', [studio.file('toothless.glb', toothless)]);
  assert.match(await status(), /given the parts that it lacked/);
  async function whiteAndIris() {
    await page.getByText('Jaw and tongue').evaluate((title) => (title.parentElement.open = true));
    await slider('jawOpen').fill('0.6');
    const shown = await picture(page);
    const { x, y, width, height } = await page.locator('.viewport').boundingBox();
    const clip = { x: x + width / 2 - 30, y: y + 0.6 * height, width: 60, height: 0.15 * height };
    return [
      await shareOfColour(page, await page.screenshot({ clip }), [175, 167, 152], 35),
      await shareOfColour(page, shown, [70, 120, 100], 22),
    ];
  }
  const [teeth, iris] = await whiteAndIris();
  await page.getByLabel('Open and fill the mouth').uncheck();
  await idle(page);
  const [noTeeth, ownIris] = await whiteAndIris();
  assert.equal(await status(), '67 shapes.');
  assert.ok(teeth > noTeeth + 0.005, `${teeth} and ${noTeeth}`);
  assert.ok(ownIris > 1e-4 && Math.abs(iris / ownIris - 1) < 0.2, `${iris} and ${ownIris}`);
});

test('where no face is found, a few clicks start the rig', async () => {
  await page.route('**/v1/landmarks', (route) => refuse(route, 422, 'no_face'), { times: 1 });
  await dropFiles(page, '.stage', [HEAD]);
  assert.match(await status(), /No face was found/);
  assert.ok(await headerButton(page, 'Download').isDisabled());

  // In view heights from the middle of the view, which frames the head by its bounds.
  const view = await page.locator('.viewport').boundingBox();
  const places = { eye_outer: [0.158, -0.057], eye_inner: [0.05, -0.057], mouth_corner: [0.085, 0.155] };
  for (const [part, [out, down]] of Object.entries(places)) {
    for (const [side, sign] of [
      ['right', -1],
      ['left', 1],
    ]) {
      assert.equal(await page.locator('.guide').getAttribute('data-landmark'), `${part}_${side}`);
      await page.mouse.click(
        view.x + view.width / 2 + sign * out * view.height,
        view.y + (0.5 + down) * view.height,
      );
    }
  }
  await idle(page);
  assert.equal(await status(), '67 shapes.');
});

test('New goes back to the first screen, which offers a sample', async () => {
  await press(page, 'New');
  await press(page, 'Try the sample');
  assert.deepEqual(
    [await page.locator('.rig-name').textContent(), await status()],
    ['character.glb', '67 shapes.'],
  );
});
