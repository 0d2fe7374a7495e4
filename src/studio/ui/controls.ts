import { beginDrag, endDrag } from '../core/drag';

export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  className?: string,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

export interface Control<T> {
  readonly element: HTMLElement;
  /** Shows a value without calling back. */
  set(value: T): void;
  enable(on: boolean): void;
}

interface SliderOptions {
  label: string;
  min: number;
  max: number;
  /** A logarithmic slider has fixed steps of its own. */
  step: number;
  value: number;
  logarithmic?: boolean;
  format?: (value: number) => string;
  onInput(value: number): void;
  onCommit?(value: number): void;
}

interface ChoiceOptions<T extends string> {
  label: string;
  options: readonly { value: T; label: string }[];
  value: T;
  onChange(value: T): void;
}

const LOGARITHMIC_STEPS = 200;
const KEPT_LETTERS = 6;
let radioGroups = 0;

function input(type: string, label: string): HTMLInputElement {
  return Object.assign(el('input'), { type, ariaLabel: label });
}

function control<T>(
  element: HTMLElement,
  field: { disabled: boolean },
  initial: T,
  set: (value: T) => void,
): Control<T> {
  set(initial);
  return { element, set, enable: (on) => (field.disabled = !on) };
}

export function slider(o: SliderOptions): Control<number> & { setRange(min: number, max: number): void } {
  const range = input('range', o.label);
  const readout = el('span', 'field-value');
  const format = o.format ?? ((value: number) => String(Number(value.toPrecision(3))));
  let { min, max, value: shown } = o;

  const shareOf = (value: number): number =>
    o.logarithmic ? Math.log(value / min) / Math.log(max / min) : (value - min) / (max - min);
  const read = (): number =>
    o.logarithmic ? min * (max / min) ** (range.valueAsNumber / LOGARITHMIC_STEPS) : range.valueAsNumber;

  function set(value: number): void {
    shown = value;
    range.value = String(o.logarithmic ? shareOf(value) * LOGARITHMIC_STEPS : value);
    range.style.setProperty('--filled', `${shareOf(value) * 100}%`);
    range.ariaValueText = readout.textContent = format(value);
  }

  function setRange(low: number, high: number): void {
    [min, max] = [low, high];
    Object.assign(
      range,
      o.logarithmic ? { min: 0, max: LOGARITHMIC_STEPS, step: 1 } : { min, max, step: o.step },
    );
    set(shown);
  }

  // A browser goes on with a drag whatever keys are pressed, so the rest of one that was called off is ignored.
  let isCalledOff = false;
  range.addEventListener('pointerdown', () => {
    const start = shown;
    const released = new AbortController();
    const release = (): void => {
      released.abort();
      endDrag();
      setTimeout(() => (isCalledOff = false));
    };
    for (const type of ['pointerup', 'pointercancel'])
      addEventListener(type, release, { signal: released.signal });
    beginDrag(() => {
      isCalledOff = true;
      set(start);
      o.onInput(start);
    });
  });
  range.addEventListener('input', () => {
    set(isCalledOff ? shown : read());
    if (!isCalledOff) o.onInput(shown);
  });
  range.addEventListener('change', () => {
    if (!isCalledOff) o.onCommit?.(shown);
  });
  setRange(min, max);
  const element = el('label', 'field slider', el('span', 'field-label', o.label), readout, range);
  return { ...control(element, range, shown, set), setRange };
}

export function select<T extends string>(o: ChoiceOptions<T>): Control<T> {
  const menu = el('select', '', ...o.options.map(({ label, value }) => new Option(label, value)));
  menu.ariaLabel = o.label;
  menu.addEventListener('change', () => o.onChange(menu.value as T));
  const element = el('label', 'field', el('span', 'field-label', o.label), menu);
  return control(element, menu, o.value, (value) => (menu.value = value));
}

export function segmented<T extends string>(o: ChoiceOptions<T>): Control<T> {
  const name = `segmented-${radioGroups++}`;
  const group = Object.assign(el('fieldset', 'segmented'), { role: 'radiogroup', ariaLabel: o.label });
  const radios = o.options.map(({ label, value }) => {
    const radio = Object.assign(input('radio', label), { name, value });
    radio.addEventListener('change', () => o.onChange(value));
    group.append(el('label', '', radio, label));
    return radio;
  });
  return control(group, group, o.value, (value) =>
    radios.forEach((radio) => (radio.checked = radio.value === value)),
  );
}

export function toggle(o: {
  label: string;
  value: boolean;
  onChange(value: boolean): void;
}): Control<boolean> {
  const box = input('checkbox', o.label);
  box.addEventListener('change', () => o.onChange(box.checked));
  const element = el('label', 'field toggle', el('span', 'field-label', o.label), box);
  return control(element, box, o.value, (value) => (box.checked = value));
}

export function button(label: string, onClick: () => void, kind?: 'primary' | 'quiet'): HTMLButtonElement {
  const element = el('button', kind, label);
  element.type = 'button';
  element.addEventListener('click', () => onClick());
  return element;
}

/** A name that gives way in its middle where there is no room, since its end tells left from right. */
export function nameLabel(name: string): HTMLElement {
  const letters = [...name];
  const end = letters.splice(letters.length > 2 * KEPT_LETTERS ? -KEPT_LETTERS : letters.length);
  const label = el(
    'span',
    'name',
    el('span', 'name-start', letters.join('')),
    el('span', 'name-end', end.join('')),
  );
  return Object.assign(label, { title: name });
}

export function nameButton(name: string, className: string, onClick: () => void): HTMLButtonElement {
  const element = Object.assign(button('', onClick, 'quiet'), { ariaLabel: name });
  element.classList.add(className);
  element.append(nameLabel(name));
  return element;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** Leaves equal text alone, which a screen reader would otherwise repeat. */
export function setText(element: HTMLElement, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

export function section(title: string, ...children: Node[]): HTMLElement {
  return el('section', 'section', el('h2', '', title), ...children);
}

export function hint(text: string): HTMLElement {
  return el('p', 'hint', text);
}
