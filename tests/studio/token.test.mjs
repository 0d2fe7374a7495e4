// The studio against a server that has a token.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import {
  copiedCurl,
  download,
  idle,
  launchBrowser,
  newPage,
  readObj,
  ROOT,
  SAMPLES,
  startServer,
} from './harness.mjs';

const TOKEN = 'c2VjcmV0+/Token==';

test('the studio asks once for the token, and its download and curl command work', async (context) => {
  const server = await startServer('--token', TOKEN);
  context.after(server.stop);
  const browser = await launchBrowser();
  context.after(() => browser.close());
  const folder = mkdtempSync(join(tmpdir(), 'facewarp-token-'));
  context.after(() => rmSync(folder, { recursive: true }));

  const page = await newPage(browser);
  await page.goto(`${server.url}/#deform`);
  for (const [typed, advice] of [
    ['wrong', /Whoever runs/],
    [` ${TOKEN} `, /refused that token/],
  ]) {
    await page.getByRole('dialog').filter({ hasText: advice }).getByLabel('Access token').fill(typed);
    await page.keyboard.press('Enter');
  }
  await idle(page);
  await page.reload();
  await idle(page);
  assert.equal((await page.getByRole('dialog').count()) + (await page.getByRole('alert').count()), 0);

  const file = await download(page, 'obj');
  assert.deepEqual(readObj(file).faces, readObj(readFileSync(join(SAMPLES, 'head.obj'))).faces);

  const command = await copiedCurl(page);
  assert.ok(!command.includes(TOKEN));
  symlinkSync(join(ROOT, 'api'), join(folder, 'api'));
  const run = (token) =>
    execFileSync('sh', ['-c', command], {
      cwd: folder,
      env: { PATH: process.env.PATH, FACEWARP_TOKEN: token },
      stdio: 'pipe',
    });
  assert.throws(() => run('wrong'), /401/);
  run(TOKEN);
  assert.ok(readFileSync(join(folder, /-o (\S+)/.exec(command)[1])).equals(file));
});
