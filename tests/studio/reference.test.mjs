// The page at /docs, on a server that has a token.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { assertNear, launchBrowser, newPage, readObj, SAMPLES, startServer } from './harness.mjs';

const TOKEN = 'c2VjcmV0';
let server, browser, page;

before(async () => {
  server = await startServer('--token', TOKEN);
  browser = await launchBrowser();
  page = await newPage(browser);
  await page.goto(`${server.url}/docs`);
});

after(async () => {
  await browser?.close();
  await server?.stop();
});

async function openTrial(operation) {
  const trial = page.locator(`#${operation} .trial`);
  await trial.getByText('Try it').click();
  await trial.getByLabel('token').fill(TOKEN);
  return trial;
}

async function send(trial) {
  await trial.getByRole('button', { name: 'Send' }).click();
  return trial.locator('output .status').textContent();
}

test('the examples have this server’s address', async () => {
  const examples = await page.locator('figure > pre').allTextContents();
  assert.ok(examples.length > 10);
  assert.deepEqual(
    examples.filter((example) => !example.includes(` ${server.url}/`)),
    [],
  );
});

test('an example is sent as it stands, and then with files in place of its fields', async () => {
  const trial = await openTrial('deform');
  assert.equal(await send(trial), '200');
  assert.deepEqual(
    JSON.parse(await trial.locator('output pre').first().textContent()).vertices[1],
    [1, 0, 0.5],
  );

  const paths = { mesh: join(SAMPLES, 'head.obj'), landmarks: join(SAMPLES, 'smile.landmarks.json') };
  for (const [name, path] of Object.entries(paths))
    await trial.getByLabel(name, { exact: true }).setInputFiles(path);
  assert.deepEqual(Object.keys(JSON.parse(await trial.locator('textarea').inputValue())), ['displacements']);
  await trial.locator('textarea').fill('');
  assert.equal(await send(trial), '200');
  const [file] = await Promise.all([
    page.waitForEvent('download'),
    trial.getByRole('link', { name: 'Save' }).click(),
  ]);
  const [rest, moved] = [paths.mesh, await file.path()].map((path) => readObj(readFileSync(path)).vertices);
  for (const { vertex, displacement } of JSON.parse(readFileSync(paths.landmarks)))
    assertNear(
      moved[vertex].map((value, axis) => value - rest[vertex][axis]),
      displacement,
    );
});

test('a stored mesh is fetched by its id, and a refusal is shown as text', async () => {
  const storing = await openTrial('storeMesh');
  await storing.getByLabel('file').setInputFiles(join(SAMPLES, 'head.obj'));
  assert.equal(await send(storing), '201');
  const { id } = JSON.parse(await storing.locator('output pre').textContent());

  const fetching = await openTrial('getMesh');
  await fetching.getByLabel('id', { exact: true }).fill(id);
  await fetching.getByLabel('format').fill('glb');
  assert.equal(await send(fetching), '200');
  assert.equal(await fetching.getByRole('link').getAttribute('download'), 'result.glb');
  await fetching.getByLabel('format').fill('<b>');
  assert.equal(await send(fetching), '415');
  assert.match(await fetching.locator('output pre').textContent(), /<b>/);
});
