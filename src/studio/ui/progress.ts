import { track } from '../core/activity';
import { el } from './controls';

export const progressList = Object.assign(el('div', 'progress-list'), { role: 'status' });

/** Shows a bar until the work ends. It has no length until the work reports a share, nor once that is 1. */
export async function withProgress<T>(
  label: string,
  work: (report: (share: number) => void) => Promise<T>,
): Promise<T> {
  const bar = Object.assign(el('progress'), { ariaLabel: label });
  const item = progressList.appendChild(el('div', 'progress', el('span', '', label), bar));
  try {
    return await track(work((share) => (share < 1 ? (bar.value = share) : bar.removeAttribute('value'))));
  } finally {
    item.remove();
  }
}
