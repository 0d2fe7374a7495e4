// Choosing the base and adding sources: from files, the samples or the base's morph targets.
import type { History } from '../../core/history';
import type { Shell } from '../../core/mode';
import type { Model } from '../../core/model';
import { likelyNeutral, uploadAll } from '../../core/opening';
import { button, el } from '../../ui/controls';
import type { Expression, Mix, Source } from './mix';
import { createSource, explainMisfit, sameNumbers, SAMPLE_EXPRESSIONS, sourcesFor } from './sources';

/** More sources than this, all at full strength, make a grimace. */
const MAX_ADDED_AT_FULL_STRENGTH = 3;

export class MeshPicker {
  private readonly baseName = el('span', 'base-name');
  private readonly menu = el('select');
  private readonly refusal = el('div', 'refusal');
  private offers: (() => Promise<Expression>)[] = [];
  private shown = '';
  /** The meshes that were given last, whether or not they found a place. */
  opened: Model[] = [];
  readonly baseRow: HTMLElement;
  readonly addRow: HTMLElement;

  constructor(
    private readonly shell: Shell,
    private readonly history: History<Mix>,
  ) {
    const change = button('Change…', () => this.run(this.chooseBase()));
    change.ariaLabel = 'Change the base';
    const addFiles = button('Add files…', () => this.run(this.chooseSources()));
    this.baseRow = el('div', 'base', el('span', 'hint', 'Base'), this.baseName, change);
    this.addRow = el('div', 'add-source', el('div', 'row', addFiles, this.menu), this.refusal);
    this.menu.addEventListener('change', () => this.run(this.addOffer()));
    this.refusal.role = 'alert';
  }

  show(): void {
    const { base, sources } = this.history.state;
    const contents = [base?.id, base?.fileName, ...sources.map((source) => source.key)].join();
    if (!base || contents === this.shown) return;
    this.shown = contents;
    this.refusal.replaceChildren();
    this.baseName.textContent = this.baseName.title = base.fileName;
    const all = base.isSample
      ? SAMPLE_EXPRESSIONS.map((file) => ({
          name: file.replace('.obj', ''),
          open: async () => ({ mesh: await this.shell.openSample(file) }),
        }))
      : base.shapes.map(({ name }) => ({ name, open: () => Promise.resolve({ mesh: base, shape: name }) }));
    const label = base.isSample ? 'Add a sample' : 'Add a morph target';
    this.offers = all.map((offer) => offer.open);
    this.menu.replaceChildren(
      new Option(base.isSample ? 'Samples' : 'Morph targets'),
      ...all.map((offer) => new Option(offer.name)),
    );
    this.menu.ariaLabel = label;
    this.menu.hidden = all.length === 0;
  }

  /** Dropped meshes become sources if they fit. Without a question, another head replaces only untouched samples. */
  async open(files: File[], target: Element | null): Promise<void> {
    const models = (this.opened = await uploadAll(this.shell, files));
    const { base, sources } = this.history.state;
    const isOnList = this.addRow.parentElement?.contains(target);
    const isUntouched =
      base?.isSample && sources.every(({ mesh, strokes }) => mesh.isSample && strokes.length === 0);
    const isNewHead =
      !base || (isUntouched && !isOnList && !models.some((model) => model.vertexCount === base.vertexCount));
    if (isNewHead || this.baseRow.contains(target)) await this.startFrom(models);
    else await this.addModels(models);
  }

  private run(work: Promise<void>): void {
    work.catch((error: unknown) => this.shell.showError(error));
  }

  private async chooseBase(): Promise<void> {
    await this.startFrom(await uploadAll(this.shell, await this.shell.chooseFiles('meshes')));
  }

  private async chooseSources(): Promise<void> {
    await this.addModels(await uploadAll(this.shell, await this.shell.chooseFiles('meshes')));
  }

  private async addOffer(): Promise<void> {
    const open = this.offers[this.menu.selectedIndex - 1];
    this.menu.selectedIndex = 0;
    const { base } = this.history.state;
    if (open && base) this.append(base, await this.createSources(base, [await open()]));
  }

  private async createSources(base: Model, expressions: Expression[]): Promise<Source[]> {
    const sources = await this.shell.busy('Adding expressions', () =>
      Promise.all(expressions.map((expression) => createSource(this.shell, base, expression))),
    );
    if (sources.length <= MAX_ADDED_AT_FULL_STRENGTH) return sources;
    this.shell.notify(
      `Added ${String(sources.length)} expressions at 0%. Raise or spray the ones that you want.`,
    );
    return sources.map((source) => ({ ...source, strength: 0 }));
  }

  private append(base: Model, sources: Source[]): void {
    const mix = this.history.state;
    if (sources.length && mix.base === base)
      this.history.commit({ ...mix, sources: [...mix.sources, ...sources] });
  }

  private async addModels(models: Model[]): Promise<void> {
    const { base } = this.history.state;
    if (!base) return;
    const rigged = models.find(
      (model) => model.shapes.length > 0 && sameNumbers(model.positions, base.positions),
    );
    if (rigged && rigged.id !== base.id)
      return this.offerAsBase(
        `${rigged.fileName} is the base with morph targets. As the base, it offers them in the menu.`,
        () => this.startFrom(models, rigged),
      );
    if (models.length === 1 && models[0]?.id === base.id)
      this.shell.notify(`${base.fileName} is the base already.`);
    this.append(base, await this.createSources(base, expressionsAmong(models, base)));
    this.refuseMisfits(models, base);
  }

  private async startFrom(models: Model[], base = likelyNeutral(models)): Promise<void> {
    if (!base) {
      if (models[0])
        throw new Error(`${models[0].fileName} has no faces. Open the neutral head first, then add it.`);
      return;
    }
    await this.shell.study(base);
    const kept = await this.shell.busy('Changing the base', () =>
      sourcesFor(this.shell, base, this.history.state),
    );
    const added = await this.createSources(base, expressionsAmong(models, base));
    const isLost = (source: Source): boolean =>
      (source.isPainted || !source.mesh.isSample) && !kept.some(({ key }) => key === source.key);
    if (this.history.state.sources.some(isLost))
      this.shell.notify(`Expressions that do not fit ${base.fileName} were removed. Undo brings them back.`);
    this.history.commit({ ...this.history.state, base, sources: [...kept, ...added] });
    this.refuseMisfits(models, base);
  }

  private refuseMisfits(models: Model[], base: Model): void {
    const misfits = models.filter((model) => model.vertexCount !== base.vertexCount);
    const head = likelyNeutral(misfits);
    const named = head ?? misfits[0];
    if (named)
      this.offerAsBase(
        explainMisfit(named, misfits.length - 1, base),
        head && (() => this.startFrom(misfits)),
      );
  }

  private offerAsBase(reason: string, accept?: () => Promise<void>): void {
    const actions = el('div', 'row');
    if (accept) actions.append(button('Make it the base', () => this.run(accept())));
    actions.append(button('Dismiss', () => this.refusal.replaceChildren(), 'quiet'));
    this.refusal.replaceChildren(el('p', '', reason), actions);
    this.refusal.scrollIntoView({ block: 'nearest' });
  }
}

function expressionsAmong(models: Model[], base: Model): Expression[] {
  return models
    .filter((mesh) => mesh.vertexCount === base.vertexCount && mesh.id !== base.id)
    .map((mesh) => ({ mesh }));
}
