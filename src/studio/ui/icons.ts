import { button, el } from './controls';

const RING = 'M3.5 12a8.5 8.5 0 1 0 17 0a8.5 8.5 0 1 0-17 0';

/** Strokes on a grid of 24 by 24. */
const PATHS = {
  face: 'M8 8.5v1.5m8-1.5v1.5M6.5 14q5.5 6 11 0',
  open: 'M3.5 18.5v-13h6l2 2.5h7v3M3.5 18.5l3-7.5h15l-3 7.5z',
  save: 'M4.5 4.5h12l3 3v12h-15zM8 4.5v4.5h7v-4.5M8 19.5v-6h8v6',
  load: 'M6 3.5h8l4.5 4.5v12.5h-12.5zM12 17v-6.5m-3 3 3-3 3 3',
  undo: 'M8.5 5.5l-4 4 4 4M4.5 9.5h10a4.75 4.75 0 0 1 0 9.5h-4',
  redo: 'M15.5 5.5l4 4-4 4M19.5 9.5h-10a4.75 4.75 0 0 0 0 9.5h4',
  terminal: 'M3.5 5h17v14h-17zM7 9.5l3 2.5-3 2.5M12.5 15h4',
  download: 'M12 4v11m-4.5-4.5 4.5 4.5 4.5-4.5M5 19.5h14',
  theme: 'M19.5 14.5a8.2 8.2 0 1 1-10-10.5a7 7 0 0 0 10 10.5z',
  help: `${RING}M9.5 9.8a2.5 2.5 0 1 1 3.7 2.1q-1.2.7-1.2 1.6M12 16.5v.1`,
  before: 'M4 5.5h16v13h-16zM12 3v18M7 12h2m6 0h2m-1-1v2',
  smooth: `${RING}M7.5 11.5a4.5 4.5 0 0 1 4-4`,
  wireframe: 'M4.5 4.5h15v15h-15zM12 4.5v15M4.5 12h15M4.5 19.5l15-15',
  displacement: `${RING}M7.5 12a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M12 12v.1`,
  frame: 'M4 9v-5h5m6 0h5v5m0 6v5h-5m-6 0h-5v-5M12 12v.1',
  blank: 'M6 3.5h8l4.5 4.5v12.5h-12.5zM12 11v6m-3-3h6',
  clay: 'M12 3.5c4 0 6.5 3 6.5 7c0 5-3 10-6.5 10s-6.5-5-6.5-10c0-4 2.5-7 6.5-7zM12 10v4h1.5',
  play: 'M8 5.5v13l10.5-6.5z',
  pause: 'M8.5 5.5v13m7-13v13',
  close: 'M7 7l10 10m0-10-10 10',
};

type IconName = keyof typeof PATHS;

export function icon(name: IconName): SVGElement {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('viewBox', '0 0 24 24');
  svg.classList.add('icon');
  svg.ariaHidden = 'true';
  svg.appendChild(document.createElementNS(namespace, 'path')).setAttribute('d', PATHS[name]);
  return svg;
}

export function iconButton(
  name: IconName,
  label: string,
  onClick: () => void,
  tip = label,
): HTMLButtonElement {
  const element = Object.assign(button('', onClick, 'quiet'), { ariaLabel: label, title: tip });
  element.classList.add('tool');
  element.append(icon(name));
  return element;
}

/** An icon with its label beside it, for as long as there is room. */
export function toolButton(
  name: IconName,
  label: string,
  onClick: () => void,
  tip: string,
): HTMLButtonElement {
  const element = iconButton(name, label, onClick, tip);
  element.append(el('span', 'tool-label', label));
  return element;
}
