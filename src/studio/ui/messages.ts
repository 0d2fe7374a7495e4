import { ApiError, type Warning } from '../core/api';
import { isCancellation } from '../core/transport';
import { button, el } from './controls';
import { iconButton } from './icons';
import { ERROR_TITLES, warningTitle } from './titles';

const NOTICE_MILLISECONDS = 6000;
const shownErrors = new WeakSet<Error>();

export function wasShown(error: unknown): boolean {
  return error instanceof Error && shownErrors.has(error);
}

function card(
  kind: 'error' | 'warning' | 'notice',
  title: string,
  detail = '',
  fileName?: string,
): HTMLElement {
  const heading = el(detail ? 'strong' : 'span', '', title);
  // Warnings come several at a time and stay, so they are folded to leave room for the controls.
  const text = kind === 'warning' ? el('details', '', el('summary', '', heading)) : el('div', '', heading);
  if (fileName) text.append(el('p', 'message-file', fileName));
  if (detail) text.append(el('p', 'message-detail', detail));
  const element = el('div', `message is-${kind}`, text);
  element.append(iconButton('close', 'Dismiss', () => element.remove()));
  if (kind === 'error') element.role = 'alert';
  return element;
}

function warningCard({ code, detail }: Warning, fileName?: string): HTMLElement {
  return card('warning', warningTitle(code), detail, fileName);
}

function errorCard(error: unknown, fileName?: string): HTMLElement {
  const general = fileName ? 'This file cannot be used' : 'That did not work';
  const title = (error instanceof ApiError && ERROR_TITLES[error.code]) || general;
  return card('error', title, error instanceof Error ? error.message : String(error), fileName);
}

/** One mode's live region. Each kind of message has its own lifetime. */
export class Messages {
  /** Until the next files are opened: a preview that follows must not hide why a file was refused. */
  private readonly aboutFiles = el('div');
  /** Until the view has caught up. */
  private readonly lag = el('div');
  /** Until the next reply. */
  private readonly failure = el('div');
  private readonly warnings = el('div');
  private readonly notice = el('div');
  private shownWarnings = '';
  readonly element = Object.assign(
    el('div', 'messages', this.lag, this.failure, this.aboutFiles, this.notice, this.warnings),
    {
      ariaLive: 'polite',
    },
  );

  showError(error: unknown, fileName?: string): void {
    if (wasShown(error) || isCancellation(error)) return;
    if (error instanceof Error) shownErrors.add(error);
    const message = errorCard(error, fileName);
    if (fileName) this.aboutFiles.append(message);
    else this.failure.replaceChildren(message);
  }

  /** Says that the view is out of date, because of an error or, with null, because the user cancelled. */
  showLag(error: unknown, retry: () => void): void {
    const message = error === null ? card('notice', 'Cancelled') : errorCard(error);
    message.firstElementChild?.append(
      el('p', 'message-action', 'The view is out of date.', button('Try again', retry)),
    );
    this.lag.replaceChildren(message);
  }

  clearLag(): void {
    this.lag.replaceChildren();
  }

  showFileWarnings(warnings: Warning[], fileName: string): void {
    this.aboutFiles.append(...warnings.map((warning) => warningCard(warning, fileName)));
  }

  showWarnings(warnings: Warning[]): void {
    // A drag repeats its warnings with every reply, and a screen reader should not.
    const text = JSON.stringify(warnings);
    if (text !== this.shownWarnings)
      this.warnings.replaceChildren(...warnings.map((each) => warningCard(each)));
    this.shownWarnings = text;
  }

  notify(text: string): void {
    const message = card('notice', text);
    this.notice.replaceChildren(message);
    setTimeout(() => message.remove(), NOTICE_MILLISECONDS);
  }

  clearFailure(): void {
    this.failure.replaceChildren();
  }

  clearFileMessages(): void {
    this.aboutFiles.replaceChildren();
  }
}
