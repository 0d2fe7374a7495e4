// Sends the "Try it" forms, and puts this server's address into the examples.
const EXAMPLE_ADDRESS = 'http://localhost:8080';
const MOST_SHOWN_BYTES = 4000;
const ENDINGS = { 'gltf-binary': 'glb', 'gltf+json': 'gltf', 'problem+json': 'json', 'octet-stream': 'bin', plain: 'txt' };

/** A proxy may serve the API under a prefix. */
const address = new URL('.', location.href).href.replace(/\/$/, '');

function element(name, properties) {
  return Object.assign(document.createElement(name), properties);
}

function urlOf(form) {
  let { path } = form.dataset;
  for (const { name, value } of form.querySelectorAll('input.path'))
    path = path.replace(`{${name}}`, () => encodeURIComponent(value.trim()));
  const url = new URL(address + path);
  for (const { name, value } of form.querySelectorAll('input.query')) if (value) url.searchParams.set(name, value.trim());
  return url;
}

function bodyOf(form) {
  const request = form.querySelector('textarea');
  if (!request) return form.querySelector('input.body')?.files[0];
  const parts = new FormData();
  for (const { name, files } of form.querySelectorAll('input.part'))
    for (const file of files) parts.append(name || file.name, file);
  if (parts.keys().next().done) return new Blob([request.value], { type: 'application/json' });
  if (request.value.trim()) parts.append('request', request.value);
  return parts;
}

/** A field may not come both as a file and in the request. */
function dropField(request, name) {
  try {
    const { [name]: given, ...others } = JSON.parse(request.value);
    const lines = Object.entries(others).map(([key, value]) => `\n  ${JSON.stringify(key)}: ${JSON.stringify(value)}`);
    if (given !== undefined) request.value = `{${lines.join(',')}\n}`;
  } catch {
    // Text that is not JSON yet is left as it was typed. The server will say what is wrong with it.
  }
}

async function describe(reply, milliseconds) {
  const body = await reply.blob();
  const type = (reply.headers.get('Content-Type') ?? '').split(';')[0];
  const kind = type.split('/').at(-1).replace(/^x-/, '');
  const href = URL.createObjectURL(new Blob([body], { type: 'application/octet-stream' }));
  const facts = ` ${type} · ${body.size.toLocaleString('en')} bytes · ${Math.round(milliseconds)} ms `;
  const status = element('span', { className: reply.ok ? 'status' : 'status failure', textContent: reply.status });
  const shown = [element('p')];
  shown[0].append(status, facts, element('a', { href, download: `result.${ENDINGS[kind] ?? kind}`, textContent: 'Save' }));

  if (type === 'image/png') shown.push(element('img', { src: href, alt: 'The reply' }));
  if (/^text\/|json$|obj$/.test(type)) {
    const start = await body.slice(0, MOST_SHOWN_BYTES).text();
    shown.push(element('pre', { textContent: body.size > MOST_SHOWN_BYTES ? `${start}…` : start }));
  }
  const report = reply.headers.get('Facewarp-Report');
  if (report) shown.push(element('pre', { textContent: `Facewarp-Report: ${report}` }));
  return shown;
}

function listen(form) {
  const [button, output, token] = ['button', 'output', 'input.token'].map((name) => form.querySelector(name));
  let running = null;
  form.addEventListener('change', ({ target }) => {
    if (target.matches('input.part') && target.files.length > 0) dropField(form.querySelector('textarea'), target.name);
  });
  form.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (running) return running.abort();
    running = new AbortController();
    button.textContent = 'Cancel';
    for (const link of output.querySelectorAll('a')) URL.revokeObjectURL(link.href);
    output.replaceChildren();

    // The first header tells the server that this is its own page, whatever a proxy makes of Host.
    const headers = { 'X-Requested-With': 'XMLHttpRequest' };
    if (token.value) headers.Authorization = `Bearer ${token.value.trim()}`;
    const start = performance.now();
    try {
      const { method } = form.dataset;
      const reply = await fetch(urlOf(form), { method, headers, body: bodyOf(form), signal: running.signal });
      output.replaceChildren(...(await describe(reply, performance.now() - start)));
    } catch (error) {
      output.textContent = running.signal.aborted ? 'Cancelled.' : `The request was not answered: ${error.message}`;
    }
    running = null;
    button.textContent = 'Send';
  });
}

for (const example of document.querySelectorAll('figure > pre'))
  example.textContent = example.textContent.replace(EXAMPLE_ADDRESS, () => address);
document.querySelectorAll('.trial form').forEach(listen);
