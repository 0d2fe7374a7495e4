// The spray brush's settings, their controls and their keys.
import type { Frame } from '../../core/frame';
import { el, percent, section, segmented, slider, toggle } from '../../ui/controls';
import type { SprayMode, Stroke } from './mix';

export interface Brush {
  readonly element: HTMLElement;
  settings(): Omit<Stroke, 'points'>;
  /** Takes the radius's scale and the mirror from a head. */
  fit(frame: Frame): void;
  key(event: KeyboardEvent): boolean;
}

export const BRUSH_SHORTCUTS = [
  { keys: 'A, E, S', action: 'Add, erase or smooth' },
  { keys: '[ and ]', action: 'Smaller or larger brush' },
  { keys: ', and .', action: 'Less or more flow' },
  { keys: 'M', action: 'Mirror the brush' },
];

/** In diagonals of the head, since meshes come in any unit. */
const RADIUS = { min: 0.005, max: 0.4, step: 0.001, value: 0.08 };
const FLOW = { min: 0.01, max: 1, step: 0.01, value: 0.15 };
const CEILING = { min: 0.1, max: 4, step: 0.05, value: 1 };
const KEY_FACTOR = 1.2;
const FLOW_KEY_STEP = 0.05;

function clamp(value: number, range: { min: number; max: number }): number {
  return Math.min(range.max, Math.max(range.min, value));
}

export function createBrush(onChange: () => void): Brush {
  const brush = {
    size: 1,
    plane: 'x' as Stroke['mirror'],
    share: RADIUS.value,
    flow: FLOW.value,
    ceiling: CEILING.value,
    mode: 'add' as SprayMode,
    mirror: false,
  };
  const radiusAt = (share: number): number => Number((share * brush.size).toPrecision(3));
  const mode = segmented<SprayMode>({
    label: 'Spray',
    options: [
      { value: 'add', label: 'Add' },
      { value: 'erase', label: 'Erase' },
      { value: 'smooth', label: 'Smooth' },
    ],
    value: brush.mode,
    onChange: (value) => change({ mode: value }),
  });
  const radius = slider({
    label: 'Radius',
    ...RADIUS,
    logarithmic: true,
    format: (share) => String(radiusAt(share)),
    onInput: (share) => change({ share }),
  });
  const flow = slider({
    label: 'Flow',
    ...FLOW,
    format: percent,
    onInput: (value) => change({ flow: value }),
  });
  const ceiling = slider({
    label: 'Ceiling',
    ...CEILING,
    format: percent,
    onInput: (value) => change({ ceiling: value }),
  });
  ceiling.element.title = 'Paint builds up to this weight and no further';
  const mirror = toggle({
    label: 'Mirror',
    value: brush.mirror,
    onChange: (value) => change({ mirror: value }),
  });

  function change(values: Partial<typeof brush>): void {
    Object.assign(brush, values);
    mode.set(brush.mode);
    radius.set(brush.share);
    flow.set(brush.flow);
    ceiling.set(brush.ceiling);
    mirror.set(brush.mirror);
    onChange();
  }

  const flowBy = (step: number): number => Number(clamp(brush.flow + step, FLOW).toFixed(2));
  const keys: Record<string, () => Partial<typeof brush>> = {
    a: () => ({ mode: 'add' }),
    e: () => ({ mode: 'erase' }),
    s: () => ({ mode: 'smooth' }),
    m: () => ({ mirror: !brush.mirror }),
    '[': () => ({ share: clamp(brush.share / KEY_FACTOR, RADIUS) }),
    ']': () => ({ share: clamp(brush.share * KEY_FACTOR, RADIUS) }),
    ',': () => ({ flow: flowBy(-FLOW_KEY_STEP) }),
    '.': () => ({ flow: flowBy(FLOW_KEY_STEP) }),
  };

  return {
    element: section(
      'Brush',
      mode.element,
      el('div', 'row', radius.element, flow.element),
      el('div', 'row', ceiling.element, mirror.element),
    ),
    settings: () => ({
      radius: radiusAt(brush.share),
      flow: brush.flow,
      mode: brush.mode,
      ...(brush.mode === 'add' && { ceiling: brush.ceiling }),
      ...(brush.mirror && { mirror: brush.plane }),
    }),
    fit: ({ size, centre, left }) => change({ size, plane: { origin: centre, normal: left } }),
    key(event) {
      const values = keys[event.key.toLowerCase()]?.();
      if (values) change(values);
      return values !== undefined;
    },
  };
}
