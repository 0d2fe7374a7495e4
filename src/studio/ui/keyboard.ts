import { cancelDrag } from '../core/drag';
import type { Shortcut } from '../core/mode';

export interface Binding extends Shortcut {
  /** Chords that work besides `keys`, or that `keys` only describes. */
  also?: readonly string[];
  run(): void;
}

const CONTROL_KEYS = /^(Arrow\w+|Home|End|Page\w+| |Enter)$/;
/** During a drag, these call it off and do nothing else. */
const ENDS_A_DRAG = ['ESCAPE', 'Ctrl+Z', 'Ctrl+Shift+Z', 'Ctrl+Y'];

/** A key press as the help writes it. Command counts as Ctrl. */
function chordOf({ key, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  return (ctrlKey || metaKey ? `Ctrl+${shiftKey ? 'Shift+' : ''}` : '') + key.toUpperCase();
}

function belongsToFocus({ target, key }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.matches('textarea, input:not([type=range], [type=checkbox], [type=radio])')) return true;
  if (target.matches('select, [type=range], [type=radio], [role=tab]')) return CONTROL_KEYS.test(key);
  return target.matches('button, a, summary, input') && (key === ' ' || key === 'Enter');
}

/** A key goes to the focused control if that uses it, then to the mode, then to the bindings. */
export function listenForKeys(
  bindings: readonly Binding[],
  offerToMode: (event: KeyboardEvent) => boolean,
  onDragCancelled: () => void,
): void {
  addEventListener('keydown', (event) => {
    if (ENDS_A_DRAG.includes(chordOf(event)) && cancelDrag()) {
      event.preventDefault();
      return onDragCancelled();
    }
    if (event.defaultPrevented || document.querySelector('dialog[open]') || belongsToFocus(event)) return;
    // A closed menu would take a letter as the start of an option's name, and choose that.
    const isLetter = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
    if (isLetter && event.target instanceof HTMLSelectElement) event.preventDefault();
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
