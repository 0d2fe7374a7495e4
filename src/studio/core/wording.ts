// The API cites fields and counts from 0. The page names the user's files and points as it shows them.
import type { Job } from './api';
import { Model } from './model';

/** An item of one of a request's lists. */
export interface Citation {
  readonly list: string;
  readonly index: number;
}

export interface Wording {
  readonly detail: string;
  /** What the detail is about, for the mode to mark. */
  readonly cited: readonly Citation[];
}

const ITEM =
  /\b(?<list>source_landmarks|landmarks|targets|displacements|sources|shapes)\[(?<index>\d+)\](?<path>(?:\.\w+|\[\d+\])*)(?: \((?<name>[^)]*)\))?/;
const TWO_LANDMARKS = /\blandmarks (?<first>\d+) and (?<second>\d+)/;
const MESH_FIELD =
  /(?<!\b(?:the|a|this|its|each|one|no|another|fitted) )\b(?<field>mesh|source|reference)\b(?!\S*\w)/;
const QUOTED = /"[^"]*"/;
/** One pattern, so that a name that has been put in is never read again. */
const MENTION = new RegExp(
  [QUOTED, ITEM, TWO_LANDMARKS, MESH_FIELD].map(({ source }) => source).join('|'),
  'g',
);

/** ".weights.strokes[0].radius" becomes ", stroke 1, radius". */
function pathInWords(path: string): string {
  return path
    .replace(/\.(mesh|weights)\b/g, '')
    .replace(/s\[(\d+)\]/g, (_all, index) => ` ${Number(index) + 1}`)
    .replaceAll('.', ', ');
}

export function inUsersWords(text: string, { fields, nameOf }: Job): Wording {
  const cited: Citation[] = [];
  function item(list: string, index: string): string {
    cited.push({ list, index: Number(index) });
    return nameOf?.(list, Number(index)) ?? `point ${Number(index) + 1}`;
  }
  // A vertex's number tells nobody where to look. The report's flaws have it.
  const detail = text
    .replace(/^near vertex \d+ /, '')
    .replace(MENTION, (mention: string, ...rest: unknown[]) => {
      const {
        list,
        index = '',
        path = '',
        name,
        first,
        second = '',
        field,
      } = rest.at(-1) as Partial<Record<string, string>>;
      if (first) return `${item('landmarks', first)} and ${item('landmarks', second)}`;
      if (field) return fields[field] instanceof Model ? fields[field].fileName : mention;
      if (!list) return mention;
      const words = item(list, index);
      return words + pathInWords(path) + (name && !words.includes(name) ? ` (${name})` : '');
    });
  return { detail, cited };
}

/** The items of some lists that any of these messages is about. */
export function citedIn(messages: readonly Partial<Wording>[], ...lists: string[]): number[] {
  return messages.flatMap(({ cited = [] }) =>
    cited.filter(({ list }) => lists.includes(list)).map(({ index }) => index),
  );
}
