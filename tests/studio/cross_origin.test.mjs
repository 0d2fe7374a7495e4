// A front-end on another origin calls the API from a real browser.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, before, test } from 'node:test';
import { launchBrowser, newPage, startServer } from './harness.mjs';

const DEFORM = {
  mesh: { obj: 'v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n' },
  landmarks: [1],
  displacements: [[0, 0, 0.5]],
  format: 'json',
};

let frontEnd, origin, browser, page;

before(async () => {
  frontEnd = createServer((_, response) => {
    response.setHeader('Content-Type', 'text/html');
    response.end('<!doctype html><title>Front-end</title>');
  });
  await once(frontEnd.listen(0, '127.0.0.1'), 'listening');
  origin = `http://127.0.0.1:${frontEnd.address().port}`;
  browser = await launchBrowser();
  page = await newPage(browser);
  await page.goto(origin);
});

after(async () => {
  await browser?.close();
  frontEnd.close();
});

async function serverFor(context, ...flags) {
  const server = await startServer(...flags);
  context.after(server.stop);
  return server.url;
}

/** Sends the page's request, gzipped and with headers that each need a preflight's leave. */
function call(method, url, json) {
  return page.evaluate(
    async ({ method, url, json }) => {
      const packed = new Blob([JSON.stringify(json)]).stream().pipeThrough(new CompressionStream('gzip'));
      const response = await fetch(url, {
        method,
        body: json && (await new Response(packed).blob()),
        headers: {
          'Content-Type': 'application/json',
          'Content-Encoding': 'gzip',
          Authorization: 'Bearer example',
          'Facewarp-Affinity': 'head',
          'X-Request-Id': 'first',
        },
      });
      return {
        status: response.status,
        headers: Object.fromEntries(response.headers),
        text: await response.text(),
      };
    },
    { method, url, json },
  );
}

test('a listed origin reads results, exposed headers and errors', async (context) => {
  const url = await serverFor(context, '--cors-origin', `${origin.toUpperCase()}/`);
  const deformed = await call('POST', `${url}/v1/deform`, DEFORM);
  assert.equal(deformed.status, 200, deformed.text);
  assert.deepEqual(JSON.parse(deformed.text).vertices[1], [1, 0, 0.5]);
  assert.equal(deformed.headers['facewarp-cache'], 'miss');
  assert.equal(JSON.parse(deformed.headers['facewarp-report']).settings.strength, 1);

  const { location } = (await call('POST', `${url}/v1/meshes`, { vertices: [[1, 2, 3]] })).headers;
  assert.equal((await call('DELETE', url + location)).status, 204);
  assert.equal(JSON.parse((await call('GET', url + location)).text).code, 'not_found');
});

for (const [situation, flags] of [
  ['CORS is off', []],
  ['only another origin is listed', ['--cors-origin', 'https://app.example']],
]) {
  test(`the browser refuses the same call when ${situation}`, async (context) => {
    const url = await serverFor(context, ...flags);
    const complaint = page.waitForEvent('console', (message) => message.text().includes('CORS policy'));
    await assert.rejects(call('POST', `${url}/v1/deform`, DEFORM), /Failed to fetch/);
    await complaint;
  });
}
