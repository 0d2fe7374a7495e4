// Takes the studio's pictures for the manual, of the project's own samples. Usage: pictures.mjs FOLDER
import { join } from 'node:path';
import { drag, idle, launchBrowser, newPage, press, showMode, startServer } from './harness.mjs';

const folder = process.argv[2];
const server = await startServer();
const browser = await launchBrowser();
try {
  const page = await newPage(browser, {
    viewport: { width: 1100, height: 660 },
    deviceScaleFactor: 1.5,
    reducedMotion: 'reduce',
  });
  async function take(name) {
    await page.evaluate(() => document.activeElement.blur());
    await page.mouse.move(0, 0);
    await idle(page);
    await page.screenshot({ path: join(folder, `${name}.png`) });
  }

  await page.goto(server.url);
  await press(page, 'Try the sample');
  await page.getByRole('slider', { name: 'Time' }).fill('4.2');
  for (const hasText of ['Brows', 'Eyes', 'Cheeks', 'Mouth'])
    await page.locator('summary', { hasText }).click();
  await take('studio');

  await showMode(page, 'Blend');
  const { x, y, width, height } = await page.locator('.viewport').first().boundingBox();
  const overEye = (out) => [x + width / 2 + out * height, y + 0.435 * height];
  for (let pass = 0; pass < 3; pass++) await drag(page, overEye(0.04), overEye(0.18));
  await page.getByRole('radio', { name: 'Add up' }).check();
  await take('studio_blend');

  await showMode(page, 'Transfer');
  const sample = await page.request.get(`${server.url}/studio/samples/character.glb`);
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Replace target' }).click();
  await (
    await chooser
  ).setFiles({ name: 'character.glb', mimeType: 'model/gltf-binary', buffer: await sample.body() });
  await page.getByRole('button', { name: 'Dismiss' }).click();
  await press(page, 'Run transfer');
  await take('studio_transfer');
} finally {
  await browser.close();
  await server.stop();
}
