import { el } from './controls';
import { formatName, formatsOf } from './formats';
import { icon, iconButton, toolButton } from './icons';
import { switchTheme } from './theme';
import type { Workspace } from './workspace';

export function docsLink(): HTMLElement {
  return Object.assign(el('a', 'docs-link', 'API', el('span', '', ' docs')), {
    href: 'docs',
    target: '_blank',
  });
}

/** The bar along the top: the tabs, and what can be done with the current one. */
export function createHeader(
  tabs: HTMLElement,
  current: () => Workspace,
  showHelp: () => void,
): { element: HTMLElement; update(): void } {
  const startOver = toolButton('blank', 'New', () => void current().startOver(), 'Start over in this mode');
  const open = toolButton(
    'open',
    'Open',
    () => void current().open(),
    'Open a GLB, VRM, FBX, OBJ, PLY or STL, or drop one anywhere (Ctrl+O)',
  );
  const load = toolButton('load', 'Load', () => void current().load(), 'Load landmarks, weights or a take');
  const save = toolButton('save', 'Save', () => current().save(), 'Save landmarks or weights (Ctrl+S)');
  const undo = iconButton('undo', 'Undo', () => current().mode.history.undo(), 'Undo (Ctrl+Z)');
  const redo = iconButton('redo', 'Redo', () => current().mode.history.redo(), 'Redo (Ctrl+Shift+Z)');
  const curl = toolButton(
    'terminal',
    'Copy as curl',
    () => current().copyAsCurl(),
    'Copy a command that gives this result',
  );
  const download = toolButton(
    'download',
    'Download',
    () => void current().download(),
    'Download the result (Ctrl+E)',
  );
  download.classList.replace('quiet', 'primary');
  const format = Object.assign(el('select'), { ariaLabel: 'Download format' });
  format.addEventListener('change', () => (current().chosenFormat = format.value));

  const element = el(
    'header',
    'bar top-bar',
    el('h1', 'brand', icon('face'), el('span', '', 'facewarp')),
    tabs,
    el('div', 'tools', startOver, open, load, save),
    el('div', 'tools divided', undo, redo),
    el('div', 'tools pushed', curl, el('div', 'joined', format, download)),
    el(
      'div',
      'tools divided extras',
      docsLink(),
      iconButton('theme', 'Switch theme', switchTheme, 'Light or dark'),
      iconButton('help', 'Shortcuts', showHelp, 'Shortcuts (?)'),
    ),
  );

  let listed = '';
  function update(): void {
    const workspace = current();
    const { history } = workspace.mode;
    const job = workspace.mode.job();
    const formats = formatsOf(job);
    undo.disabled = !history.canUndo;
    redo.disabled = !history.canRedo;
    curl.disabled = download.disabled = !job;
    if (listed !== formats.join()) {
      format.replaceChildren(...formats.map((name) => new Option(formatName(name), name)));
      listed = formats.join();
    }
    format.value = workspace.format(job);
  }
  return { element, update };
}
