import type { Shortcut } from '../core/mode';
import { button, el, hint, section } from './controls';
import { iconButton } from './icons';

function openDialog(title: string, ...children: Node[]): HTMLDialogElement {
  const close = iconButton('close', 'Close', () => dialog.close());
  const dialog = el('dialog', '', el('header', '', el('h1', '', title), close), ...children);
  dialog.ariaLabel = title;
  dialog.addEventListener('close', () => dialog.remove());
  document.body.appendChild(dialog).showModal();
  return dialog;
}

export function showShortcuts(groups: Record<string, readonly Shortcut[]>): void {
  const row = ({ keys, action }: Shortcut): HTMLElement =>
    el('div', '', el('dt', '', action), el('dd', '', el('kbd', '', keys)));
  const sections = Object.entries(groups).map(([title, list]) =>
    section(title, el('dl', '', ...list.map(row))),
  );
  openDialog('Shortcuts', el('div', 'shortcuts', ...sections));
}

export function askForToken(wasRefused: boolean): Promise<string | null> {
  const field = Object.assign(el('input'), {
    type: 'password',
    ariaLabel: 'Access token',
    autocomplete: 'off',
    required: true,
    pattern: '\\s*[!-~]+\\s*',
    title: 'Letters, digits and punctuation, without spaces',
  });
  const form = el('form', 'row', field, el('button', 'primary', 'Continue'));
  const advice = wasRefused ? 'The server refused that token.' : 'Whoever runs the server can give you one.';
  const dialog = openDialog(
    'This server needs a token',
    hint(`${advice} It is kept until you close this tab.`),
    form,
  );
  field.focus();
  return new Promise((resolve) => {
    form.addEventListener('submit', (event) => {
      event.preventDefault();
      resolve(field.value.trim());
      dialog.close();
    });
    dialog.addEventListener('close', () => resolve(null));
  });
}

/** Gives the key of the answer that was pressed, or null. */
export function askToChoose<T extends string>(
  question: string,
  answers: Record<T, string>,
): Promise<T | null> {
  return new Promise((resolve) => {
    const buttons = (Object.keys(answers) as T[]).map((key) =>
      button(answers[key], () => {
        resolve(key);
        dialog.close();
      }),
    );
    const dialog = openDialog(question, el('div', 'answers', ...buttons));
    dialog.addEventListener('close', () => resolve(null));
  });
}

/** Shows a command and copies it. */
export function showCommand(command: string): void {
  const text = Object.assign(el('textarea', 'command'), {
    value: command,
    readOnly: true,
    ariaLabel: 'curl command',
  });
  const outcome = Object.assign(el('p'), { role: 'status' });
  const advice =
    'Run it in the folder that holds your files. Sample heads are named from the root of facewarp’s source.';
  openDialog('The same result from a shell', outcome, text, hint(advice));
  text.focus();
  text.select();
  text.scrollTop = 0;
  // navigator.clipboard does not exist on plain HTTP, which is how a studio on the local network is reached.
  outcome.textContent = document.execCommand('copy') ? 'Copied to the clipboard.' : 'Press Ctrl+C to copy.';
}
