import { beginDrag, endDrag } from '../core/drag';
import type { Gesture, Pointer, Tool } from './types';

const CLICK_SLOP_PIXELS = 3;

interface InputTarget {
  tool(): Tool | null;
  pointer(event: PointerEvent): Pointer;
  highlight(marker: number | null): void;
}

interface Press {
  readonly start: PointerEvent;
  readonly gesture: Gesture | null;
  last: PointerEvent;
  moved: boolean;
}

/** Offers presses to the tool. Those that it declines go on to the camera's controls. */
export function routePointer(element: HTMLElement, target: InputTarget): void {
  let press: Press | null = null;

  function down(event: PointerEvent): void {
    if (press) {
      // A second finger makes a pinch of a tap, and cannot turn the head under a gesture.
      if (press.gesture) event.stopPropagation();
      else press.moved = true;
      return;
    }
    if (event.button !== 0 || event.shiftKey) return;
    const gesture = target.tool()?.down?.(target.pointer(event)) ?? null;
    press = { start: event, last: event, gesture, moved: false };
    element.setPointerCapture(event.pointerId);
    if (!gesture) return;
    event.stopPropagation();
    beginDrag(() => (press = null));
  }

  function move(event: PointerEvent): void {
    if (press?.start.pointerId === event.pointerId) {
      const { clientX, clientY } = press.start;
      press.last = event;
      press.moved ||= Math.hypot(event.clientX - clientX, event.clientY - clientY) > CLICK_SLOP_PIXELS;
      if (press.moved) press.gesture?.move(target.pointer(event));
    } else if (event.buttons === 0) {
      const pointer = target.pointer(event);
      target.highlight(pointer.marker);
      target.tool()?.hover?.(pointer);
    }
  }

  function release(event: PointerEvent): void {
    if (press?.start.pointerId !== event.pointerId) return;
    const { gesture, moved, last } = press;
    const cancelled = event.type !== 'pointerup';
    press = null;
    endDrag();
    if (gesture) gesture.end(target.pointer(cancelled ? last : event), moved);
    else if (!moved && !cancelled) target.tool()?.click?.(target.pointer(event));
  }

  element.addEventListener('pointerdown', down, { capture: true });
  element.addEventListener('pointermove', move);
  element.addEventListener('pointerup', release);
  element.addEventListener('pointercancel', release);
  element.addEventListener('lostpointercapture', release);
  element.addEventListener('pointerleave', () => {
    target.highlight(null);
    target.tool()?.hover?.(null);
  });
}
