// Files going in and out of the studio, on a small screen.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import {
  chooseFiles,
  download,
  dropFiles,
  gltfOf,
  idle,
  picture,
  readObj,
  SAMPLES,
  saved,
  shareOfColour,
  showMode,
  startStudio,
} from './harness.mjs';

/** A pyramid, whose tip is in the middle of the view. */
const TIP = [0, 0, 1];
const POINTS = [TIP, [-2, -2, 0], [2, -2, 0], [2, 2, 0], [-2, 2, 0]];
const TRIANGLES = [
  [0, 1, 2],
  [0, 2, 3],
  [0, 3, 4],
  [0, 4, 1],
];

let studio, page, folder;

before(async () => {
  studio = await startStudio('deform');
  ({ page, folder } = studio);
  await page.setViewportSize({ width: 1024, height: 640 });
});

afterEach(() => assert.deepEqual(studio.errors.splice(0), []));

after(() => studio?.close());

function file(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

const lines = (prefix, rows) => rows.map((row) => `${prefix}${row.join(' ')}\n`).join('');
const bytes = (Type, values) => Buffer.from(Type.from(values).buffer);
const obj = (points) =>
  lines('v ', points) +
  lines(
    'f ',
    TRIANGLES.map((corners) => corners.map((v) => v + 1)),
  );

function ply(triangles) {
  return (
    `ply\nformat ascii 1.0\nelement vertex ${POINTS.length}\nproperty float x\nproperty float y\nproperty float z\n` +
    `element face ${triangles.length}\nproperty list uchar int vertex_indices\nend_header\n` +
    lines('', POINTS) +
    lines('3 ', triangles)
  );
}

function stl() {
  const facets = TRIANGLES.flatMap((corners) => [
    bytes(Float32Array, [0, 0, 0, ...corners.flatMap((v) => POINTS[v])]),
    Buffer.alloc(2),
  ]);
  return Buffer.concat([Buffer.alloc(80), bytes(Uint32Array, [TRIANGLES.length]), ...facets]);
}

function glb(members = {}) {
  const [positions, indices] = [bytes(Float32Array, POINTS.flat()), bytes(Uint32Array, TRIANGLES.flat())];
  const text = JSON.stringify({
    asset: { version: '2.0' },
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 }, indices: 1 }] }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 5, type: 'VEC3', min: [-2, -2, 0], max: [2, 2, 1] },
      { bufferView: 1, componentType: 5125, count: 12, type: 'SCALAR' },
    ],
    bufferViews: [
      { buffer: 0, byteLength: positions.length },
      { buffer: 0, byteOffset: positions.length, byteLength: indices.length },
    ],
    buffers: [{ byteLength: positions.length + indices.length }],
    ...members,
  });
  const chunk = (type, data) => Buffer.concat([bytes(Uint32Array, [data.length]), Buffer.from(type), data]);
  const chunks = Buffer.concat([
    chunk('JSON', Buffer.from(text.padEnd(Math.ceil(text.length / 4) * 4))),
    chunk('BIN\0', Buffer.concat([positions, indices])),
  ]);
  return Buffer.concat([Buffer.from('glTF'), bytes(Uint32Array, [2, 12 + chunks.length]), chunks]);
}

const press = (name) => page.getByRole('button', { name, exact: true }).click();
const vertices = async () => readObj(await download(page, 'obj')).vertices;
const isNear = (a, b) => a.every((value, axis) => Math.abs(value - b[axis]) < 1e-4);

async function assertApart(first, second) {
  const [a, b] = [await first.boundingBox(), await second.boundingBox()];
  const overlaps = (start, size) => a[start] < b[start] + b[size] && b[start] < a[start] + a[size];
  assert.ok(!overlaps('x', 'width') || !overlaps('y', 'height'), `${first} overlaps ${second}`);
}

for (const [format, content] of Object.entries({
  glb: glb(),
  vrm: glb({ extensionsUsed: ['VRMC_vrm'], extensions: { VRMC_vrm: { specVersion: '1.0' } } }),
  ply: ply(TRIANGLES),
  stl: stl(),
  json: JSON.stringify({ vertices: POINTS, faces: TRIANGLES }),
})) {
  test(`a dropped ${format} file is deformed where it is clicked, and offered back in its format`, async () => {
    // A format that was chosen once stays chosen.
    await page.reload();
    await idle(page);
    await dropFiles(page, '.stage', [file(`pyramid.${format}`, content)]);
    await page.locator('.viewport').click();
    await page.keyboard.press('PageUp');
    await idle(page);
    assert.equal(await page.getByLabel('Download format').inputValue(), format);
    const nudge = 0.001 * Math.hypot(4, 4, 1);
    const moved = await vertices();
    assert.ok(
      moved.some((point) => isNear(point, [0, 0, 1 + nudge])),
      JSON.stringify(moved),
    );
  });
}

test('the Open, Load and Save buttons take a mesh and its landmarks in and out', async () => {
  await chooseFiles(page, /^Open/, file('opened.obj', obj(POINTS)));
  const landmarks = [
    { vertex: 0, displacement: [0, 0, 2] },
    { vertex: 1, displacement: [0, 0, 0] },
  ];
  await chooseFiles(page, /^Load/, file('typed.json', JSON.stringify(landmarks)));
  const kept = await saved(page);
  assert.deepEqual(JSON.parse(kept).landmarks, landmarks);
  await press('Clear all');
  await chooseFiles(page, /^Load/, file('kept.json', kept));
  const moved = await vertices();
  assert.ok(isNear(moved[0], [0, 0, 3]) && isNear(moved[1], POINTS[1]), JSON.stringify(moved));
});

test('an OBJ shows the material that is dropped with it, and a GLB of it has that material', async () => {
  const text = obj(POINTS)
    .replace('f ', 'mtllib skin.MTL\nusemtl green\nf ')
    .replace('f 1 4 5', 'usemtl red\nf 1 4 5');
  const library = 'newmtl green\nKd 0 0.5 0\nnewmtl red\nKd 0.5 0 0\n';
  await dropFiles(page, '.stage', [
    file('skin.MTL', library),
    file('stray.png', ''),
    file('painted.obj', text),
    file('pin.json', '[0]'),
  ]);
  assert.equal(await page.locator('.viewport-title').textContent(), 'painted.obj');
  assert.equal(await page.getByRole('alert').count(), 0);
  const shown = await picture(page);
  for (const colour of [
    [0, 150, 0],
    [150, 0, 0],
  ])
    assert.ok((await shareOfColour(page, shown, colour, 70)) > 0.1, String(colour));
  assert.deepEqual(
    gltfOf(await download(page, 'glb')).materials.map(({ name }) => name),
    ['green', 'red'],
  );
});

test('a TGA texture is shown, and one that no material takes does no harm', async () => {
  const tga = (...bgr) => Buffer.from([0, 0, 2, ...Array(9).fill(0), 1, 0, 1, 0, 24, 0, ...bgr]);
  const text = 'mtllib flat.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.5 0.5\nusemtl skin\nf 1/1 2/1 3/1\n';
  await dropFiles(page, '.stage', [file('flat.obj', text)]);
  assert.match(await page.locator('.messages').textContent(), /If flat\.obj has textures/);
  await dropFiles(page, '.stage', [
    file('flat.obj', text),
    file('flat.mtl', '# made from old.tga\nnewmtl skin\nKd 1 1 1\nmap_Kd blue.tga\n'),
    file('blue.tga', tga(200, 40, 0)),
    file('old.tga', tga(0, 0, 0)),
  ]);
  assert.equal(await page.getByRole('alert').count(), 0);
  assert.ok((await shareOfColour(page, await picture(page), [0, 40, 200])) > 0.1);
});

test('a glTF opens when its buffer is dropped with it', async () => {
  const packed = glb();
  const buffer = packed.subarray(28 + packed.readUInt32LE(12));
  const text = JSON.stringify({
    ...gltfOf(packed),
    buffers: [{ uri: 'my%20data.bin', byteLength: buffer.length }],
  });
  await dropFiles(page, '.stage', [
    file('my data.bin', buffer),
    file('loose.gltf', text),
    file('pin.json', '[0]'),
  ]);
  assert.deepEqual(await vertices(), POINTS);
});

test('an empty file is called empty, by its name', async () => {
  for (const name of ['nothing.obj', 'nothing.csv']) {
    await dropFiles(page, '.stage', [file(name, '')]);
    assert.ok((await page.getByRole('alert').textContent()).endsWith(`${name}It is empty.`));
  }
});

test('a point cloud takes positions that lie on it, and refuses those that do not', async () => {
  const near = file('near.json', JSON.stringify([{ position: TIP, displacement: [0, 0, 1] }]));
  await dropFiles(page, '.stage', [file('cloud.ply', ply([])), near]);
  assert.ok(isNear((await vertices())[0], [0, 0, 2]));
  await dropFiles(page, '.stage', [file('far.json', '[[500, 0, 0]]')]);
  assert.match(await page.getByRole('alert').textContent(), /far from cloud\.ply/);
  await assertApart(page.getByRole('alert'), page.locator('.stage'));
});

test('Blend takes a whole word of a name as the sign of the neutral head', async () => {
  await showMode(page, 'Blend');
  const raised = [[0, 0, 2], ...POINTS.slice(1)];
  await dropFiles(page, '.stage', [file('interested.obj', obj(raised)), file('rest.obj', obj(POINTS))]);
  assert.equal(await page.locator('.base-name').textContent(), 'rest.obj');
  assert.deepEqual(await vertices(), raised);
});

test('one bar shows how many of several files are open', async () => {
  let uploads = 0;
  const second = new Promise((resolve) => {
    page.route('**/v1/meshes', (route) => (++uploads === 2 ? resolve(route) : route.continue()));
  });
  const paths = [3, 4].map((z) => file(`tall${z}.obj`, obj([[0, 0, z], ...POINTS.slice(1)])));
  const opening = dropFiles(page, '.stage', paths);
  const held = await second;
  assert.equal(await page.getByRole('progressbar', { name: 'Opening 2 files' }).getAttribute('value'), '0.5');
  await held.continue();
  await opening;
  await page.unrouteAll();
});

test('Blend’s caption keeps clear of the legend', async () => {
  await page.locator('.viewport').first().click();
  await idle(page);
  await assertApart(page.locator('.easel-caption'), page.locator('.viewport-legend').first());
});

test('the legend’s 100% stands under its colour', async () => {
  const ramp = await page.locator('.viewport-legend-ramp').first().boundingBox();
  const tick = await page.locator('.viewport-legend-tick', { hasText: '100%' }).boundingBox();
  assert.ok(Math.abs(tick.x + tick.width / 2 - (ramp.x + ramp.width / 1.5)) < 1);
});

test('points dropped on a head in Transfer go to that head', async () => {
  await showMode(page, 'Transfer');
  await press('Clear points');
  const vertexOfChin = (landmarks) => landmarks.find(({ name }) => name === 'chin').vertex;
  const paths = { source: 'head.landmarks.json', target: 'other_head.landmarks.json' };
  for (const [side, name] of Object.entries(paths))
    await dropFiles(page, `[data-side=${side}]`, [join(SAMPLES, name)]);
  const fields = JSON.parse(await saved(page));
  assert.deepEqual(
    [fields.source_landmarks, fields.landmarks].map(vertexOfChin),
    Object.values(paths).map((name) => vertexOfChin(JSON.parse(readFileSync(join(SAMPLES, name))))),
  );
});

test('Transfer’s buttons keep clear of the legend', async () => {
  await press('smile');
  await press('Heat map');
  await assertApart(page.locator('.head-buttons').first(), page.locator('.viewport-legend').first());
});
