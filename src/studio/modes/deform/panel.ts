// The Deform mode's side panel.
import { button, el, hint, percent, section, select, slider, toggle } from '../../ui/controls';
import { isKernel, KERNELS } from './kernels';
import { formatLength, LandmarkList } from './list';
import { isMoved, STRENGTH_RANGE, type DeformState, type Width } from './state';

export interface PanelActions {
  trySmile(): void;
  addFound(): void;
  select(id: number): void;
  deleteSelected(): void;
  resetMotions(): void;
  clear(): void;
  setMirror(on: boolean): void;
  preview(change: Partial<DeformState>): void;
  commit(change?: Partial<DeformState>): void;
}

interface PanelView {
  readonly state: DeformState;
  readonly selected: number | null;
  readonly mirror: boolean;
  /** The ids of the landmarks that a message is about. */
  readonly doubtful: readonly number[];
  /** From the last report. */
  readonly usedWidth: Width | null;
}

/** As shares of the head's size. */
const WIDTH_RANGE = { min: 0.002, max: 0.5 };

export function createPanel(actions: PanelActions): { element: HTMLElement; show(view: PanelView): void } {
  let usedWidth: Width | null = null;
  let modelSize = 0;
  const chosenWidth = (c: number): Width => ({ c, layers: usedWidth?.layers ?? null, isHeld: false });

  const advice = hint('');
  const smile = button('Try a smile', () => actions.trySmile(), 'primary');
  const found = button('Add the face’s 68 landmarks', () => actions.addFound());
  const mirror = toggle({
    label: 'Mirror left and right',
    value: true,
    onChange: (on) => actions.setMirror(on),
  });
  const list = new LandmarkList((id) => actions.select(id));
  const remove = button('Delete', () => actions.deleteSelected());
  const reset = button('Reset motions', () => actions.resetMotions());
  const clear = button('Clear all', () => actions.clear());
  const kernel = select({
    label: 'Kernel',
    options: Object.keys(KERNELS)
      .filter(isKernel)
      .map((value) => ({ value, label: KERNELS[value].label })),
    value: 'auto',
    // The same c means another reach to each kernel.
    onChange: (value) => actions.commit({ kernel: value, width: null }),
  });
  const about = hint('');
  const width = slider({
    label: 'Width (c)',
    ...WIDTH_RANGE,
    step: 0.0001,
    value: WIDTH_RANGE.min,
    logarithmic: true,
    format: (c) => (usedWidth ? formatLength(c) : 'none'),
    onInput: (c) => actions.preview({ width: chosenWidth(c) }),
    onCommit: () => actions.commit(),
  });
  const automatic = toggle({
    label: 'Automatic width',
    value: true,
    onChange: (on) => actions.commit({ width: on || !usedWidth ? null : chosenWidth(usedWidth.c) }),
  });
  const held = hint('Held, so that new landmarks leave the face as it is.');
  const strength = slider({
    label: 'Strength',
    ...STRENGTH_RANGE,
    step: 0.01,
    value: 1,
    format: percent,
    onInput: (value) => actions.preview({ strength: value }),
    onCommit: () => actions.commit(),
  });

  function showWidth(state: DeformState): void {
    if (state.model.frame.size !== modelSize) {
      modelSize = state.model.frame.size;
      width.setRange(WIDTH_RANGE.min * modelSize, WIDTH_RANGE.max * modelSize);
    }
    const shown = KERNELS[state.kernel].hasWidth ? (state.width ?? usedWidth) : null;
    width.set(shown?.c ?? WIDTH_RANGE.min * modelSize);
    width.enable(shown !== null);
    automatic.set(state.width === null);
    automatic.enable(shown !== null);
    held.hidden = state.width?.isHeld !== true;
  }

  function show(view: PanelView): void {
    const { state } = view;
    const isEmpty = state.landmarks.length === 0;
    usedWidth = state.width ?? view.usedWidth;
    advice.textContent = isEmpty
      ? 'Click the face to place a landmark.'
      : 'Drag a dot, or click the face to add one.';
    smile.hidden = !state.model.isSample;
    found.hidden = !isEmpty || state.model.landmarks.length === 0;
    mirror.set(view.mirror);
    list.show(state, view.selected, view.doubtful);
    remove.disabled = view.selected === null;
    reset.disabled = !state.landmarks.some(isMoved);
    clear.disabled = isEmpty;
    kernel.set(state.kernel);
    about.textContent = KERNELS[state.kernel].about;
    showWidth(state);
    strength.set(state.strength);
  }

  const element = el(
    'div',
    'deform-panel',
    section(
      'Landmarks',
      advice,
      smile,
      found,
      mirror.element,
      list.element,
      el('div', 'row', remove, reset, clear),
    ),
    section('Motion', strength.element, kernel.element, about, width.element, automatic.element, held),
  );
  return { element, show };
}
