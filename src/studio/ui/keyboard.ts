import type { Shortcut } from '../core/mode';

export interface Binding extends Shortcut {
  /** Chords that work besides `keys`, or that `keys` only describes. */
  also?: readonly string[];
  run(): void;
}

const CONTROL_KEYS = /^(Arrow\w+|Home|End|Page\w+| |Enter)$/;

/** A key press as the help writes it. Command counts as Ctrl. */
function chordOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  return (ctrlKey || metaKey ? `Ctrl+${shiftKey ? 'Shift+' : ''}` : '') + key.toUpperCase();
}

function belongsToFocus({ target, key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.matches('textarea, input:not([type=range], [type=checkbox], [type=radio])')) return true;
  if (target.matches('select')) return !ctrlKey && !metaKey;
  if (target.matches('[type=range], [type=radio], [role=tab]')) return CONTROL_KEYS.test(key);
  return target.matches('button, a, summary, input') && (key === ' ' || key === 'Enter');
}

/** A key goes to the focused control if that uses it, then to the mode, then to the bindings. */
export function listenForKeys(
  bindings: readonly Binding[],
  offerToMode: (event: KeyboardEvent) => boolean,
): void {
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || document.querySelector('dialog[open]') || belongsToFocus(event)) return;
    // Some keyboards need AltGr or Option for the brackets. AltGr reports as Ctrl+Alt.
    const isCommand = event.metaKey || (event.ctrlKey && !event.altKey);
    if (!isCommand && offerToMode(event)) return event.preventDefault();
    const chord = chordOf(event);
    const binding = bindings.find(({ keys, also }) => keys === chord || also?.includes(chord));
    if (!binding || event.altKey) return;
    event.preventDefault();
    binding.run();
  });
}
