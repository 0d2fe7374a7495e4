// The viewport alone in a page, on meshes whose geometry is known exactly.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { after, afterEach, before, test } from 'node:test';
import { launchBrowser, newPage, ROOT } from './harness.mjs';

const STUDIO = join(ROOT, 'src/studio');
const [WIDTH, HEIGHT] = [400, 600];
const PLAIN = { before: false, wireframe: false, smooth: true, clay: false, displacement: false };
const CELLS = 12;
const errors = [];
let browser;
let page;

/** A bump over the square from -1 to 1, two triangles a cell, with `place` applied to each vertex. */
function bump(place = (point) => point) {
  const vertices = [];
  const faces = [];
  for (let row = 0; row <= CELLS; row++) {
    for (let column = 0; column <= CELLS; column++) {
      const [x, y] = [(2 * column) / CELLS - 1, (2 * row) / CELLS - 1];
      const at = vertices.push(place([x, y, 0.4 * (1 - x * x) * (1 - y * y)])) - 1;
      if (row === CELLS || column === CELLS) continue;
      faces.push([at, at + 1, at + CELLS + 2], [at, at + CELLS + 2, at + CELLS + 1]);
    }
  }
  return { vertices, faces };
}

function pointOf({ vertices, faces }, { triangle, barycentric }) {
  const corners = faces[triangle].map((vertex) => vertices[vertex]);
  return [0, 1, 2].map((axis) =>
    corners.reduce((sum, corner, at) => sum + barycentric[at] * corner[axis], 0),
  );
}

function assertNear(actual, expected, tolerance) {
  const distance = Math.hypot(...actual.map((value, at) => value - expected[at]));
  assert.ok(distance <= tolerance, `${actual} is not ${expected}`);
}

/** Calls a method of the viewport and waits for the frame. */
function call(method, ...values) {
  return page.evaluate(
    async ([method, values]) => {
      const isArray = method === 'setPositions' || method === 'setWeights';
      const result = window.view[method](...(isArray ? [values[0] && Float32Array.from(values[0])] : values));
      await new Promise(requestAnimationFrame);
      return result;
    },
    [method, values],
  );
}

async function show(mesh) {
  const bound = (pick) => [0, 1, 2].map((axis) => pick(...mesh.vertices.map((vertex) => vertex[axis])));
  const stored = { bounds: { min: bound(Math.min), max: bound(Math.max) } };
  await page.evaluate(
    ([stored, mesh]) => window.view.setModel(new window.Model({ file: new File([], 'mesh') }, stored, mesh)),
    [stored, mesh],
  );
  await call('setOptions', PLAIN);
}

async function pixelOf(position) {
  await call('setMarkers', [{ id: 7, position }]);
  const { x, y, width, height } = await page.locator('[data-marker="7"]').boundingBox();
  return [x + width / 2, y + height / 2];
}

async function click(pixel) {
  await page.evaluate(() => (window.clicked = null));
  await page.mouse.click(...pixel);
  return page.evaluate(() => window.clicked);
}

async function drag(from, to, button = 'left') {
  await page.mouse.move(...from);
  await page.mouse.down({ button });
  await page.mouse.move(...to, { steps: 2 });
  await page.mouse.up({ button });
}

/** The share of pixels that differ visibly between two screenshots. */
function difference(...pictures) {
  return page.evaluate(
    async (pictures) => {
      const [first, second] = await Promise.all(
        pictures.map(async (base64) => {
          const image = await createImageBitmap(
            await (await fetch(`data:image/png;base64,${base64}`)).blob(),
          );
          const context = new OffscreenCanvas(image.width, image.height).getContext('2d');
          context.drawImage(image, 0, 0);
          return context.getImageData(0, 0, image.width, image.height).data;
        }),
      );
      const changed = first.filter((red, at) => at % 4 === 0 && Math.abs(red - second[at]) > 3);
      return changed.length / (first.length / 4);
    },
    pictures.map((picture) => picture.toString('base64')),
  );
}

before(async () => {
  const contents = `
    import { Model } from './core/model';
    import { darkenCavities } from './viewport/cavities';
    import { Viewport } from './viewport/viewport';
    const view = new Viewport('');
    view.tool = { click: ({ spot, marker }) => (window.clicked = { spot, marker }) };
    document.body.append(view.element);
    Object.assign(window, { darkenCavities, Model, view });`;
  const { buildSync } = createRequire(join(STUDIO, 'package.json'))('esbuild');
  const [script, styles] = buildSync({
    stdin: { contents, resolveDir: STUDIO },
    bundle: true,
    write: false,
    outdir: 'unused',
  }).outputFiles;
  browser = await launchBrowser();
  page = await newPage(browser, { viewport: { width: WIDTH, height: HEIGHT } });
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  await page.setContent('<body style="display: flex; height: 100vh; margin: 0">');
  await page.addStyleTag({ content: styles.text });
  await page.addScriptTag({ content: script.text });
});
afterEach(() => assert.deepEqual(errors.splice(0), []));
after(() => browser?.close());

for (const [name, scale, offset] of [
  ['at the origin', 1, 0],
  ['in tiny units', 1e-6, 0],
  ['far from the origin', 100, 1e6],
]) {
  test(`a mesh ${name} fills the view, and a click gives the API's triangle`, async () => {
    const mesh = bump((point) => point.map((value) => value * scale + offset));
    await show(mesh);
    const [left, bottom] = await pixelOf(mesh.vertices[0]);
    assert.ok(left > 0 && left < WIDTH / 8 && bottom > HEIGHT / 2, `the corner is at ${left}, ${bottom}`);
    assert.equal((await click([WIDTH / 2, HEIGHT / 2])).spot.vertex, (mesh.vertices.length - 1) / 2);
    assert.equal((await click([5, 5])).spot, null);
    for (const triangle of [3, 130, 251]) {
      const barycentric = [0.2, 0.5, 0.3];
      const { spot } = await click(await pixelOf(pointOf(mesh, { triangle, barycentric })));
      assert.deepEqual([spot.triangle, spot.vertex], [triangle, mesh.faces[triangle][1]]);
      assertNear(spot.barycentric, barycentric, 0.06);
    }
  });
}

test('picking follows the surface as shown, and nearestSpot the one at rest', async () => {
  const spot = { triangle: 200, barycentric: [0.3, 0.3, 0.4] };
  const rest = bump();
  await show(rest);
  for (const shift of [0.6, -0.5]) {
    const moved = bump(([x, y, z]) => [x, y * 0.7 + shift, z]);
    await call('setPositions', moved.vertices.flat());
    assert.equal((await click(await pixelOf(pointOf(moved, spot)))).spot.triangle, spot.triangle);
    assert.equal((await call('nearestSpot', pointOf(rest, spot))).triangle, spot.triangle);
  }
  await call('setOptions', { ...PLAIN, before: true });
  assert.equal((await click(await pixelOf(pointOf(rest, spot)))).spot.triangle, spot.triangle);
});

test('a point cloud is drawn and picked', async () => {
  await call('setModel', null);
  const empty = await page.screenshot();
  const { vertices } = bump();
  await show({ vertices });
  assert.ok((await difference(empty, await page.screenshot())) > 0.003);
  assert.equal((await click(await pixelOf(vertices[45]))).spot.vertex, 45);
});

test('a mirrored spot keeps to its lip', async () => {
  // Two sheets face each other, and slope so that the lower one's image is nearer to the upper one.
  const sheet = (y) =>
    [
      [-1, 0],
      [1, 0],
      [1, 1],
      [-1, 1],
    ].map(([x, z]) => [x, y - 0.004 * x, z]);
  const lips = {
    vertices: [...sheet(0.004), ...sheet(0)],
    faces: [
      [0, 1, 2],
      [0, 2, 3],
      [4, 6, 5],
      [4, 7, 6],
    ],
  };
  await show(lips);
  const twin = await call('mirrorSpot', await call('nearestSpot', [-0.5, 0.002, 0.5]));
  assertNear(pointOf(lips, twin), [0.5, -0.002, 0.5], 1e-4);
  assert.equal(await call('mirrorSpot', await call('nearestSpot', [0, 0, 0.5])), null);
  const aside = bump(([x, y, z]) => [x + 2, y, z]);
  await show(aside);
  assertNear(
    pointOf(aside, await call('mirrorSpot', await call('nearestSpot', [2.5, 0, 0.3]))),
    [1.5, 0, 0.3],
    1e-4,
  );
});

test('a marker behind the surface is dimmed and not hit', async () => {
  await show(bump());
  assert.equal((await click(await pixelOf([0, 0, 0.4]))).marker, 7);
  assert.equal((await click(await pixelOf([0, 0, 0]))).marker, null);
  assert.equal(await page.locator('[data-marker].is-behind').count(), 1);
});

test('a marker no deeper than a lid behind its lash is hit', async () => {
  await show(bump());
  const depth = 0.024 * Math.hypot(2, 2, 0.4);
  assert.equal((await click(await pixelOf([0, 0, 0.4 - depth]))).marker, 7);
});

test('a gesture takes the left drag, while the right one still orbits', async () => {
  await show(bump());
  const [from, to] = [await pixelOf([0, 0, 0.4]), await pixelOf([0.5, 0.25, 0.4])];
  await page.evaluate(() => {
    window.view.tool.down = () => ({
      move() {},
      end: ({ event }, moved) => (window.dropped = moved && window.view.dragPoint(event, [0, 0, 0.4])),
    });
  });
  await drag(from, to);
  assertNear(await page.evaluate(() => window.dropped), [0.5, 0.25, 0.4], 0.01);
  assertNear((await call('viewAxes')).toward, [0, 0, 1], 1e-9);
  await drag(from, to, 'right');
  assert.ok((await call('viewAxes')).toward[0] < -0.3);
  await page.evaluate(() => delete window.view.tool.down);
});

test('the wheel zooms to the cursor, and keys orbit, pan and zoom', async () => {
  const point = [0.5, 0.5, 0.225];
  await show(bump());
  const pixel = await pixelOf(point);
  await page.mouse.click(...pixel);
  await page.mouse.wheel(0, -300);
  await page.waitForFunction(() => new Promise(requestAnimationFrame));
  assertNear(await pixelOf(point), pixel, 1);
  assert.ok((await pixelOf([0, 0, 0.4]))[0] < WIDTH / 2 - 10);
  for (const key of ['Shift+ArrowRight', '+']) {
    await page.keyboard.press('Home');
    assertNear(await pixelOf(point), pixel, 0.2);
    await page.keyboard.press(key);
    assert.ok((await pixelOf(point))[0] > pixel[0] + 10, key);
  }
  await page.keyboard.press('ArrowRight');
  assert.ok((await call('viewAxes')).toward[0] < -0.1);
});

test('orbit, wireframe, facets, heat maps and the brush each change the picture', async () => {
  const mesh = bump();
  const spot = { triangle: 148, barycentric: [1, 0, 0] };
  await show(mesh);
  const plain = await page.screenshot();
  const changes = {
    orbit: () => drag([200, 300], [260, 330]),
    wireframe: () => call('setOptions', { ...PLAIN, wireframe: true }),
    facets: () => call('setOptions', { ...PLAIN, smooth: false }),
    weights: () =>
      call(
        'setWeights',
        mesh.vertices.map(([x]) => Math.abs(x)),
      ),
    brush: () => call('setBrush', { spot, radius: 0.3, mirror: true }),
  };
  for (const [name, change] of Object.entries(changes)) {
    await change();
    assert.ok((await difference(plain, await page.screenshot())) > 0.02, name);
    await show(mesh);
  }
  await call('setPositions', bump(([x, y, z]) => [x, y, 1.5 * z]).vertices.flat());
  const moved = await page.screenshot();
  await call('setOptions', { ...PLAIN, displacement: true });
  assert.ok((await difference(moved, await page.screenshot())) > 0.2);
  assert.deepEqual(await page.locator('.viewport-legend-tick').allTextContents(), ['0', '0.1', '0.2']);
});

test('loose triangles, as in an STL file, shade like the joined mesh from either side', async () => {
  const { vertices, faces } = bump();
  await show({ vertices, faces });
  const joined = await page.screenshot();
  await show({
    vertices: faces.flat().map((vertex) => vertices[vertex]),
    faces: faces.map((_, at) => [3 * at + 2, 3 * at + 1, 3 * at]),
  });
  assert.ok((await difference(joined, await page.screenshot())) < 0.001);
});

test('nothing is drawn while idle, and a replaced model frees its buffers', async () => {
  await call('setModel', null);
  await page.evaluate(() => {
    window.calls = {};
    for (const name of ['createBuffer', 'deleteBuffer', 'drawElements']) {
      const original = WebGL2RenderingContext.prototype[name];
      WebGL2RenderingContext.prototype[name] = function (...values) {
        window.calls[name] = (window.calls[name] ?? 0) + 1;
        return original.apply(this, values);
      };
    }
  });
  await show(bump());
  await call('setOptions', { ...PLAIN, wireframe: true });
  const drawn = await page.evaluate(() => window.calls.drawElements);
  await click(await pixelOf([0, 0, 0.4]));
  await call('setModel', null);
  const calls = await page.evaluate(() => window.calls);
  assert.ok(drawn > 0 && calls.createBuffer > 0);
  assert.equal(calls.drawElements, drawn);
  assert.equal(calls.deleteBuffer, calls.createBuffer);
});

test('one finger orbits and two zoom', async () => {
  await show(bump());
  const session = await page.context().newCDPSession(page);
  async function swipe(from, to) {
    for (const [type, xs] of [
      ['touchStart', from],
      ['touchMove', to],
      ['touchEnd', []],
    ]) {
      await session.send('Input.dispatchTouchEvent', {
        type,
        touchPoints: xs.map((x, id) => ({ x, y: 300, id })),
      });
    }
  }
  const span = async () => (await pixelOf([0.3, 0, 0]))[0] - (await pixelOf([0, 0, 0]))[0];
  const spanAtHome = await span();
  await swipe([160, 240], [130, 270]);
  assert.ok((await span()) > 1.5 * spanAtHome);
  await swipe([200], [280]);
  assert.ok((await call('viewAxes')).toward[0] < -0.3);
});

test('the inside is darkened, also behind a seam on the midline, and the outside is not', async () => {
  const colours = await page.evaluate(() => {
    // A spindle along x, and a last vertex at its centre.
    const points = [0, 0.1, 0, 0, 0, 0.1, 0, -0.1, 0, 0, 0, -0.1, 0.45, 0, 0, -0.45, 0, 0, 0, 0, 0];
    const triangles = [0, 1, 2, 3].flatMap((at) => [4, at, (at + 1) % 4, 5, (at + 1) % 4, at]);
    const colours = Uint8Array.from({ length: 4 * 7 }, (_, at) => (at % 4 === 3 ? 0 : 200));
    const outward = points.map(Math.sign);
    window.darkenCavities(
      Float32Array.from(points),
      Float32Array.from(outward),
      Uint32Array.from(triangles),
      colours,
    );
    return [...colours];
  });
  assert.deepEqual(
    colours.filter((_, at) => at % 4 === 0),
    [200, 200, 200, 200, 200, 200, 60],
  );
});
