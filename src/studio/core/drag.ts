// The one drag that is under way, on a head or a slider, so that a key can call it off.
let callOff: (() => void) | null = null;

export function beginDrag(onCancel: () => void): void {
  callOff = onCancel;
}

export function endDrag(): void {
  callOff = null;
}

/** Returns whether there was one. */
export function cancelDrag(): boolean {
  const cancel = callOff;
  endDrag();
  cancel?.();
  return cancel !== null;
}
