import { track } from '../core/activity';
import { cancelCalls } from '../core/transport';
import { button, el } from './controls';

/** Quick work ends before its bar would show. */
const PATIENCE_MILLISECONDS = 350;

const bars = Object.assign(el('div', 'progress-bars'), { role: 'status' });
export const progressCard = el('div', 'progress-card', bars, button('Cancel', cancelCalls));

/** Shows a bar until the work ends. It has no length until the work reports a share, nor once that is 1. */
export async function withProgress<T>(
  label: string,
  work: (report: (share: number) => void) => Promise<T>,
): Promise<T> {
  const bar = Object.assign(el('progress'), { ariaLabel: label });
  const item = el('div', 'progress', el('span', '', label), bar);
  const timer = setTimeout(() => bars.append(item), PATIENCE_MILLISECONDS);
  try {
    return await track(work((share) => (share < 1 ? (bar.value = share) : bar.removeAttribute('value'))));
  } finally {
    clearTimeout(timer);
    item.remove();
  }
}
