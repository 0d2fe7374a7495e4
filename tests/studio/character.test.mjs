// The modes on a dressed, textured, full-body character, and on one that lies anywhere in its file.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import {
  assertNear,
  centreOf,
  chooseFiles,
  distance,
  download,
  drag,
  dropFiles,
  gltfOf,
  idle,
  objOf,
  picture,
  positionOf,
  press,
  saved,
  shareOfColour,
  showMode,
  startStudio,
} from './harness.mjs';

/** Of the character's textures. */
const [IRIS, LIP] = [
  [70, 120, 100],
  [170, 88, 84],
];
const CLAY_IRIS = [80, 108, 112];
/** Centimetres, lying on its back along x, and well off every plane through the origin. */
const laidDown = ([x, y, z]) => [100 * y + 30, 100 * z - 7, 100 * x + 12.6];

let studio, page, glb, mesh, found;

before(async () => {
  studio = await startStudio('deform');
  ({ page } = studio);
  glb = studio.character();
  mesh = await studio.ask('blend', { mesh: glb, sources: glb, format: 'json' });
  found = (await studio.ask('landmarks', { mesh: glb })).landmarks;
});

afterEach(() => assert.deepEqual(studio.errors.splice(0), []));

after(() => studio?.close());

const savedFields = async () => JSON.parse(await saved(page));
const placeOf = (name) => found.find((each) => each.name === name).position;

/** Where the face's landmarks are on screen, by name. */
async function landmarkPixels() {
  await press(page, 'Add the face’s 68 landmarks');
  const pixels = await page
    .locator('[data-marker]')
    .evaluateAll((dots) =>
      dots
        .map((dot) => dot.getBoundingClientRect())
        .map(({ x, y, width, height }) => [x + width / 2, y + height / 2]),
    );
  await press(page, 'Clear all');
  return Object.fromEntries(found.map(({ name }, index) => [name, pixels[index]]));
}

function groupOf({ vertex, triangle }) {
  const face = triangle ?? mesh.faces.findIndex((corners) => corners.includes(vertex));
  return mesh.groups.find(({ first_face: first, face_count: count }) => face >= first && face < first + count)
    .name;
}

let upright;

test('the camera opens on the face, in the file’s own textures or in clay', async () => {
  await dropFiles(page, '.stage', [studio.file('character.glb', glb)]);
  upright = await landmarkPixels();
  const view = await page.locator('.viewport').boundingBox();
  const span = upright.eye_outer_left[0] - upright.eye_outer_right[0];
  assert.ok(span > 0.22 * view.height && span < 0.4 * view.height, `the eyes span ${span} px`);
  assertNear(upright.nose_tip, [view.x + view.width / 2, view.y + view.height / 2], 0.1 * view.height);

  const textured = await picture(page);
  await press(page, 'Clay');
  const clay = await picture(page);
  await press(page, 'Clay');
  for (const colour of [IRIS, LIP]) {
    const [own, plain] = [
      await shareOfColour(page, textured, colour, 22),
      await shareOfColour(page, clay, colour, 22),
    ];
    assert.ok(own > 1e-4 && own > 2 * plain, `${colour} covers ${own}, and ${plain} of the clay`);
  }
});

test('a click on a brow, a lid, the beard or the glasses gives a point of the skin under the pointer', async () => {
  await page.getByLabel('Mirror left and right').uncheck();
  const offsets = {
    brow_middle_left: [0, 0],
    brow_outer_right: [0, -3],
    lid_upper_outer_left: [0, -6],
    chin: [9, -20],
    eye_outer_right: [-11, 0],
  };
  for (const [name, [right, down]] of Object.entries(offsets)) {
    const pixel = [upright[name][0] + right, upright[name][1] + down].map(Math.round);
    await page.mouse.click(...pixel);
    await idle(page);
    assertNear(await centreOf(page.locator('[data-marker][data-state=selected]')), pixel, 6.5);
  }
  assert.deepEqual(
    (await savedFields()).landmarks.map(groupOf),
    Object.keys(offsets).map(() => 'skin'),
  );
  await page.getByLabel('Mirror left and right').check();
});

test('a character in other axes and units stands upright, and mirrors and nudges by its face', async () => {
  const lying = { vertices: mesh.vertices.map(laidDown), faces: mesh.faces };
  await dropFiles(page, '.stage', [studio.file('lying.obj', objOf(lying))]);
  const pixels = await landmarkPixels();
  for (const name of ['eye_outer_left', 'mouth_corner_right', 'nose_tip'])
    assertNear(pixels[name], upright[name], 12);
  // No group is named, so the eyeballs are known by their place.
  assert.ok((await shareOfColour(page, await picture(page), CLAY_IRIS, 25)) > 1e-4);

  await page.mouse.click(pixels.mouth_corner_left[0] + 15, pixels.mouth_corner_left[1] - 50);
  await idle(page);
  await page.keyboard.press('ArrowRight');
  const { landmarks } = await savedFields();
  const [[x, y, z], twin] = landmarks.map((each) => positionOf(lying, each));
  assertNear(twin, [x, y, 2 * 12.6 - z], 0.1);
  const step = 0.0038 * 100 * distance(placeOf('eye_outer_left'), placeOf('eye_outer_right'));
  assertNear(landmarks[0].displacement, [0, 0, step], 0.15 * step);
  assertNear(landmarks[1].displacement, [0, 0, -step], 0.15 * step);
});

test('the brush is sized by the face, and mirrors across its plane', async () => {
  const lying = { vertices: mesh.vertices.map(laidDown), faces: mesh.faces };
  const raised = { ...lying, vertices: lying.vertices.map(([x, y, z]) => [x, y + 0.1, z]) };
  await showMode(page, 'Blend');
  await dropFiles(page, '.stage', [
    studio.file('neutral.obj', objOf(lying)),
    studio.file('raised.obj', objOf(raised)),
  ]);
  await page.keyboard.press('m');
  const [x, y] = await centreOf(page.locator('.viewport').first());
  await drag(page, [x + 60, y + 25], [x + 75, y + 30]);
  const { weights } = (await savedFields()).sources[0];
  assert.ok(
    weights.strokes[0].radius > 2 && weights.strokes[0].radius < 3.5,
    `${weights.strokes[0].radius} cm`,
  );

  const painted = (await studio.ask('weights', { mesh: raised, weights })).weights;
  const paintOn = (side) =>
    painted.reduce((sum, weight, vertex) => sum + (side * mesh.vertices[vertex][0] > 0 ? weight : 0), 0);
  assert.ok(
    paintOn(1) > 1 && Math.abs(paintOn(-1) / paintOn(1) - 1) < 0.05,
    `${paintOn(1)} and ${paintOn(-1)}`,
  );
});

test('Transfer needs no clicks, warns of no loss that the download lacks, and keeps its messages off the faces', async () => {
  await showMode(page, 'Transfer');
  await dropFiles(page, '[data-side=target]', [studio.file('character.glb', glb)]);
  assert.equal(await page.locator('[data-side=target] [data-marker]').count(), 68);
  const [messages, stage] = [
    await page.locator('.message').first().boundingBox(),
    await page.locator('.stage').boundingBox(),
  ];
  assert.ok(messages.x + messages.width <= stage.x);
  await press(page, 'Run transfer');
  assert.doesNotMatch(await page.locator('.messages').textContent(), /leaves something out/);

  const { images, skins } = gltfOf(await download(page));
  assert.deepEqual([images.length, skins.length], [gltfOf(glb).images.length, 1]);
  const { shapes } = JSON.parse(await download(page, 'json'));
  const drop = (name) =>
    -positionOf(
      { vertices: shapes[1].deltas, faces: mesh.faces },
      found.find((each) => each.name === name),
    )[1];
  assert.ok(
    drop('lip_lower_outer') > 0.01 && Math.abs(drop('nose_tip')) < 0.002,
    `${drop('lip_lower_outer')}`,
  );
});

const NAMES = ['chin', 'nose_tip', 'eye_outer_left'];
const rows = (row) => NAMES.map((name) => row(name, ...placeOf(name))).join('\n');
const onTriangle = ({ triangle, barycentric: [u, v] }) => [triangle, u, v];
const chosen = () => NAMES.map((name) => found.find((each) => each.name === name));

for (const [name, text] of Object.entries({
  'meshlab.pp': () =>
    `<!DOCTYPE PickedPoints>\n<PickedPoints>\n${rows((name, x, y, z) => `<point x="${x}" y="${y}" z="${z}" active="1" name="${name}"/>`)}\n</PickedPoints>`,
  'slicer.fcsv': () =>
    `# Markups fiducial file version = 4.11\n# CoordinateSystem = LPS\n# columns = id,x,y,z,label\n${rows((name, ...point) => [1, ...point, name])}`,
  'table.csv': () => `\ufeffname;x;y;z\r\n${rows((...cells) => cells.join(';').replaceAll('.', ','))}`,
  'wrap.json': () => Object.fromEntries(chosen().map((each) => [each.name, onTriangle(each)])),
})) {
  test(`Deform and Transfer load ${name}`, async () => {
    const path = studio.file(name, text());
    await showMode(page, 'Deform');
    if (name === 'meshlab.pp') await dropFiles(page, '.stage', [studio.file('character.glb', glb)]);
    await dropFiles(page, '.stage', [path]);
    const inDeform = (await savedFields()).landmarks;

    await showMode(page, 'Transfer');
    await press(page, 'Find points');
    const loading = chooseFiles(page, /^Load$/, path);
    await page.getByRole('button', { name: 'Target: character.glb' }).click();
    await loading;
    for (const list of [inDeform, (await savedFields()).landmarks]) {
      assert.deepEqual(new Set(list.map(({ name }) => name)), new Set(NAMES));
      for (const each of list) assertNear(positionOf(mesh, each), placeOf(each.name), 1e-4);
    }
  });
}

test('Deform takes the motion of a table, and knows Wrap’s bare lists from positions', async () => {
  await showMode(page, 'Deform');
  await dropFiles(page, '.stage', [studio.file('moved.csv', 'vertex,dx,dy,dz\n5,0,0.01,0\n')]);
  assert.deepEqual((await savedFields()).landmarks, [{ vertex: 5, displacement: [0, 0.01, 0] }]);
  await dropFiles(page, '.stage', [studio.file('bare.txt', chosen().map(onTriangle))]);
  (await savedFields()).landmarks.forEach((each, index) =>
    assertNear(positionOf(mesh, each), placeOf(NAMES[index]), 1e-4),
  );
});
