// What a real browser sends for another site's page, and for the studio behind a proxy.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { after, before, test } from 'node:test';
import { idle, launchBrowser, newPage, startServer } from './harness.mjs';

let server, browser, site, proxy, onReply;

async function listen(handler) {
  const listener = createServer(handler);
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return listener;
}

// Chromium sends Sec-Fetch-Site to 127.0.0.1, but not to a name on plain HTTP.
const HOSTS = ['127.0.0.1', 'farm.test'];
const urlOf = (listener, host) => `http://${host}:${listener.address().port}`;

before(async () => {
  server = await startServer();
  browser = await launchBrowser('--host-resolver-rules=MAP *.test 127.0.0.1', '--no-proxy-server');
  site = await listen((_, response) =>
    response.setHeader('Content-Type', 'text/html').end('<!doctype html><body>'),
  );
  // As nginx does unless told otherwise, it replaces Host and says nothing of the one that it got.
  proxy = await listen((incoming, outgoing) => {
    const headers = { ...incoming.headers, host: new URL(server.url).host };
    const forwarded = request(server.url + incoming.url, { method: incoming.method, headers }, (reply) => {
      if (incoming.url.startsWith('/v1/')) onReply(reply.statusCode, incoming.method);
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
});

after(async () => {
  await browser?.close();
  site?.close();
  proxy?.close();
  await server?.stop();
});

const ATTEMPTS = {
  'a text/plain post': ({ api }) => void fetch(api, { method: 'POST', mode: 'no-cors', body: 'v 4 0 3\n' }),
  'a preflight': ({ mesh }) => void fetch(mesh, { method: 'DELETE' }).catch(() => {}),
  'an image': ({ mesh }) => void Object.assign(new Image(), { referrerPolicy: 'no-referrer', src: mesh }),
  'a script': ({ mesh }) =>
    document.body.append(Object.assign(document.createElement('script'), { src: mesh })),
  'a form whose origin is null': ({ api }) => {
    const srcdoc = `<form method=post action=${api} enctype=multipart/form-data><input name=mesh value="v 4 0 3"></form>
      <script>document.forms[0].submit()</script>`;
    document.body.append(
      Object.assign(document.createElement('iframe'), { sandbox: 'allow-forms allow-scripts', srcdoc }),
    );
  },
};

for (const host of HOSTS) {
  test(`another site's page is refused at ${host}`, { timeout: 120_000 }, async (context) => {
    const stored = await (
      await fetch(`${server.url}/v1/meshes`, { method: 'POST', body: 'v 1 2 3\n' })
    ).json();
    const api = `${urlOf(proxy, host)}/v1/meshes`;
    const page = await newPage(browser);
    context.after(() => page.close());
    await page.goto(urlOf(site, 'localhost'));
    for (const [name, attempt] of Object.entries(ATTEMPTS)) {
      const status = new Promise((resolve) => (onReply = resolve));
      await page.evaluate(attempt, { api, mesh: `${api}/${stored.id}?format=json` });
      assert.equal(await status, 403, name);
    }
  });

  test(`the studio works behind a proxy at ${host}, opened from another site's link`, async (context) => {
    const replies = [];
    onReply = (status, method) => replies.push(`${method} ${status}`);
    const page = await newPage(browser);
    context.after(() => page.close());
    await page.goto(urlOf(site, 'localhost'));
    await page.setContent(`<a href="${urlOf(proxy, host)}/#deform">Studio</a>`);
    await page.getByRole('link').click();
    await idle(page);
    assert.ok(replies.includes('POST 200') && !replies.join().includes('403'), replies.join());
    assert.equal(await page.getByRole('alert').count(), 0);
  });
}
