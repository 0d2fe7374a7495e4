// The Rig mode's side panel.
import {
  button,
  type Control,
  el,
  hint,
  nameButton,
  nameLabel,
  section,
  select,
  setText,
  toggle,
} from '../../ui/controls';
import { warningTitle } from '../../ui/titles';
import type { Finding, Flaw, Rigged } from './result';
import { METRES_IN, needsPoints, type RigState, type Unit } from './state';

export interface PanelActions {
  change(change: Partial<RigState>): void;
  adjust(on: boolean): void;
  pointAt(finding: Finding | null, flaw?: Flaw): void;
  rest(): void;
}

export interface PanelView {
  readonly state: RigState | null;
  readonly rigged: Rigged | null;
  readonly hasFailed: boolean;
  readonly isAdjusting: boolean;
  readonly finding: Finding | null;
  readonly flaw: Flaw | undefined;
}

const STEPS = [
  'The face is found, with no clicks.',
  'It gets the 52 ARKit shapes and 15 visemes.',
  'Try the sliders, or play a Live Link Face take.',
  'Download it, with its materials, skin and animations as they were.',
];

/** By the report's `mouth_state`. */
const MOUTH_WORK: Partial<Record<string, string>> = {
  opened: ' Its mouth was cut open, and given an inside.',
  filled: ' Its mouth was given the parts that it lacked.',
};

function statusOf({ hasFailed, rigged }: PanelView, state: RigState): string {
  if (needsPoints(state)) return 'No face was found. Click the points that the guide asks for.';
  if (hasFailed) return 'It is not rigged yet. The message says why.';
  if (!rigged) return 'Rigging…';
  const { length } = rigged.shapes;
  const kept = length - rigged.made.size;
  const mouth = MOUTH_WORK[String(rigged.reply.report.mouth_state)] ?? '';
  if (rigged.made.size === 0)
    return `It has a whole rig already, and keeps its ${length} shapes. Choose Replace for a new one.`;
  return `${rigged.made.size} shapes${kept > 0 ? ` were made, beside ${kept} of its own` : ''}.${mouth}`;
}

export class Panel {
  readonly element: HTMLElement;
  private readonly welcome = section(
    'How it works',
    el('ol', 'rig-steps', ...STEPS.map((step) => el('li', '', step))),
  );
  private readonly name = el('strong', 'rig-name');
  private readonly status = Object.assign(hint(''), { role: 'status' });
  private readonly adjust: Control<boolean>;
  private readonly mouth: Control<boolean>;
  private readonly existing: Control<RigState['existing']>;
  private readonly units: Control<Unit>;
  private readonly findingList = el('div', 'list');
  private readonly character: HTMLElement;
  private readonly findings = section('Findings', this.findingList);
  private readonly shapes: HTMLElement;
  private listed: readonly Finding[] = [];

  constructor(
    private readonly actions: PanelActions,
    sliders: HTMLElement,
  ) {
    this.adjust = toggle({ label: 'Adjust landmarks', value: false, onChange: (on) => actions.adjust(on) });
    this.mouth = toggle({
      label: 'Open and fill the mouth',
      value: true,
      onChange: (on) => actions.change({ mouth: on ? 'auto' : 'keep' }),
    });
    this.existing = select<RigState['existing']>({
      label: 'Shapes it has',
      options: [
        { value: 'keep', label: 'Keep' },
        { value: 'backup', label: 'Replace, back up' },
        { value: 'replace', label: 'Replace' },
      ],
      value: 'keep',
      onChange: (existing) => actions.change({ existing }),
    });
    this.units = select<Unit>({
      label: 'The file’s unit',
      options: (Object.keys(METRES_IN) as Unit[]).map((value) => ({ value, label: value })),
      value: 'm',
      onChange: (units) => actions.change({ units }),
    });
    const settings = [this.adjust, this.mouth, this.existing, this.units].map(({ element }) => element);
    this.status.classList.add('rig-status');
    this.character = el('section', 'section', el('div', '', this.name, this.status), ...settings);
    this.shapes = section('Shapes', sliders);
    this.shapes.prepend(
      el(
        'div',
        'section-buttons',
        button('Neutral', () => actions.rest(), 'quiet'),
      ),
    );
    this.element = el('div', 'rig-panel', this.welcome, this.character, this.findings, this.shapes);
  }

  show(view: PanelView): void {
    const { state, rigged } = view;
    this.welcome.hidden = state !== null;
    this.character.hidden = !state;
    this.shapes.hidden = !rigged;
    this.showFindings(rigged?.findings ?? [], view);
    if (!state) return;
    if (this.name.textContent !== state.model.fileName)
      this.name.replaceChildren(nameLabel(state.model.fileName));
    setText(this.status, statusOf(view, state));
    this.adjust.set(view.isAdjusting);
    this.adjust.enable(!needsPoints(state));
    this.mouth.set(state.mouth === 'auto');
    this.mouth.element.hidden = state.mouth === 'auto' && (rigged?.model ?? state.model) === state.model;
    this.existing.set(state.existing);
    this.existing.element.hidden = state.existing === 'keep' && !rigged?.taken.length;
    this.units.set(state.units ?? 'm');
    this.units.element.hidden = state.units === null;
  }

  private showFindings(findings: readonly Finding[], chosen: PanelView): void {
    this.findings.hidden = findings.length === 0;
    if (findings !== this.listed)
      this.findingList.replaceChildren(...findings.map((each) => this.createRow(each)));
    this.listed = findings;
    findings.forEach((finding, index) => {
      const [title, ...shapes] = this.findingList.children[index].querySelectorAll('button');
      title.ariaExpanded = String(finding === chosen.finding);
      shapes.forEach((shape, at) => (shape.ariaPressed = String(finding.flaws[at] === chosen.flaw)));
    });
  }

  private createRow(finding: Finding): HTMLElement {
    const title = button(warningTitle(finding.code), () =>
      this.actions.pointAt(title.ariaExpanded === 'true' ? null : finding),
    );
    title.className = 'list-item finding-title';
    const shapes = finding.flaws.map((flaw) =>
      nameButton(flaw.shape, 'finding-shape', () => this.actions.pointAt(finding, flaw)),
    );
    return el('div', 'finding', title, el('div', 'finding-detail', el('p', '', finding.detail), ...shapes));
  }
}
