import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { hasFaces, namedNeutral } from '../../core/opening';
import type { Side } from './pairs';
import { expressionsIn, type State, withExpressions, withHead } from './state';

/** What the user asked for: a head, expressions, or (by a drop on the source or nowhere special) whichever fits. */
export type Purpose = Side | 'expressions' | 'source or expressions' | 'any';

interface Opened {
  state: State;
  notice: string;
  /** Why some files were left out. */
  refusal?: string;
}

const MOST_NAMED = 5;

function namesOf(models: readonly Model[]): string {
  const names = models.slice(0, MOST_NAMED).map(({ fileName }) => fileName);
  return names.join(', ') + (models.length > MOST_NAMED ? ` and ${models.length - MOST_NAMED} more` : '');
}

async function openHead(shell: Shell, state: () => State, side: Side, head: Model): Promise<Opened> {
  if (!hasFaces(head)) {
    return {
      state: state(),
      notice: '',
      refusal: `${head.fileName} has no faces, so it cannot be the ${side} head.`,
    };
  }
  await shell.study(head);
  return { state: withHead(state(), side, head), notice: `${head.fileName} is now the ${side}.` };
}

function openExpressions(state: State, models: readonly Model[]): Opened {
  const { source } = state.heads;
  const misfits = models.filter(({ vertexCount }) => vertexCount !== source.vertexCount);
  const added = models.filter((model) => !misfits.includes(model)).flatMap(expressionsIn);
  const next = added.length > 0 ? withExpressions(state, added) : state;
  const replaced = state.expressions.length + added.length - next.expressions.length;
  const what =
    added.length === 1
      ? `${added[0].name} as an expression of ${source.name}`
      : `${added.length} expressions`;
  return {
    state: next,
    notice:
      added.length > 0
        ? `Added ${what}${replaced > 0 ? `, in place of ${replaced} of the same name` : ''}.`
        : '',
    refusal:
      misfits.length > 0
        ? `Left out ${namesOf(misfits)}: an expression needs the ${source.vertexCount} vertices of the source, ` +
          `${source.fileName}. Open its neutral head as the source first.`
        : undefined,
  };
}

/** Among several files, the neutral head is known by its name, or by being the only one with faces. */
function findSource(state: State, models: readonly Model[]): Model | undefined {
  const heads = models.filter(hasFaces);
  const isNew =
    heads.length === 1 &&
    (heads[0].shapes.length > 0 || heads[0].vertexCount !== state.heads.source.vertexCount);
  return namedNeutral(heads) ?? (isNew ? heads[0] : undefined);
}

/** `state` gives the newest, since the user can go on working while a face is being found. */
export async function openModels(
  shell: Shell,
  state: () => State,
  models: readonly Model[],
  purpose: Purpose,
): Promise<Opened> {
  if (purpose === 'source' || purpose === 'target') return openHead(shell, state, purpose, models[0]);
  const source = purpose === 'expressions' ? undefined : findSource(state(), models);
  if (!source) return openExpressions(state(), models);
  // A lone head is most likely the one to animate, unless it brings expressions of its own.
  const isTarget = purpose === 'any' && models.length === 1 && source.shapes.length === 0;
  const head = await openHead(shell, state, isTarget ? 'target' : 'source', source);
  const others = models.filter((model) => model !== source);
  const opened = openExpressions(head.state, others);
  return { ...opened, notice: `${head.notice} ${opened.notice}`.trim() };
}
