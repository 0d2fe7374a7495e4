import type { Mode, Shell } from '../core/mode';
import { handleInterruptions } from '../core/transport';
import { button, el } from './controls';
import { askForToken, showShortcuts } from './dialogs';
import { acceptDrops } from './files';
import { createHeader } from './header';
import { type Binding, listenForKeys } from './keyboard';
import { wasShown } from './messages';
import { progressCard, withProgress } from './progress';
import { ViewBar } from './view-bar';
import { Workspace } from './workspace';

export interface Tab {
  title: string;
  create: (shell: Shell) => Mode;
}

const MOUSE = [
  { keys: 'Right drag', action: 'Orbit' },
  { keys: 'Middle or Shift drag', action: 'Pan' },
  { keys: 'Wheel', action: 'Zoom' },
  { keys: 'Escape', action: 'Call off a drag' },
];

/** The page: it shows one workspace at a time, and makes each when it is first asked for. */
export class Studio {
  private readonly workspaces: Workspace[] = [];
  private index = 0;
  private readonly tabButtons: HTMLButtonElement[];
  private readonly sidebar = el('aside', 'sidebar');
  private readonly stageArea = el('div', 'stage-area');
  private readonly viewBar = new ViewBar(() => this.current.mode.viewports);
  private readonly header: ReturnType<typeof createHeader>;

  private readonly bindings: readonly Binding[] = [
    { keys: 'T', action: 'Next mode', run: () => this.show((this.index + 1) % this.tabs.length) },
    { keys: 'Ctrl+Z', action: 'Undo', run: () => this.current.mode.history.undo() },
    { keys: 'Ctrl+Shift+Z', also: ['Ctrl+Y'], action: 'Redo', run: () => this.current.mode.history.redo() },
    { keys: 'Ctrl+O', action: 'Open meshes', run: () => void this.current.open() },
    { keys: 'Ctrl+S', action: 'Save landmarks or weights', run: () => this.current.save() },
    { keys: 'Ctrl+E', action: 'Download the result', run: () => void this.current.download() },
    { keys: 'Hold B', also: ['B'], action: 'Before and after', run: () => this.viewBar.peek(true) },
    { keys: 'C', action: 'Clay or materials', run: () => this.viewBar.toggle('clay') },
    { keys: 'N', action: 'Smooth shading', run: () => this.viewBar.toggle('smooth') },
    { keys: 'W', action: 'Wireframe', run: () => this.viewBar.toggle('wireframe') },
    { keys: 'H', action: 'Heat map', run: () => this.viewBar.toggle('displacement') },
    { keys: 'F', action: 'Reset view', run: () => this.viewBar.resetView() },
    { keys: '?', action: 'This list', run: () => this.showHelp() },
  ];

  constructor(private readonly tabs: readonly Tab[]) {
    this.tabButtons = tabs.map(({ title }, index) =>
      Object.assign(
        button(title, () => this.show(index)),
        { role: 'tab' },
      ),
    );
    this.header = createHeader(
      this.createTabList(),
      () => this.current,
      () => this.showHelp(),
    );
    document.body.append(
      this.header.element,
      this.sidebar,
      el('main', 'work-area', this.stageArea, progressCard, this.viewBar.element),
    );
    handleInterruptions({
      askForToken,
      waitWhileBusy: (pause) => withProgress('The server is busy. Trying again', () => pause),
    });
    this.listen();
    this.show(
      Math.max(
        0,
        tabs.findIndex(({ title }) => location.hash === `#${title.toLowerCase()}`),
      ),
    );
  }

  private get current(): Workspace {
    return this.workspaces[this.index];
  }

  private createTabList(): HTMLElement {
    const list = Object.assign(el('div', 'tabs', ...this.tabButtons), { role: 'tablist', ariaLabel: 'Mode' });
    list.addEventListener('keydown', ({ key }) => {
      if (key !== 'ArrowLeft' && key !== 'ArrowRight') return;
      this.show((this.index + (key === 'ArrowRight' ? 1 : this.tabs.length - 1)) % this.tabs.length);
      this.tabButtons[this.index].focus();
    });
    return list;
  }

  private listen(): void {
    acceptDrops((files, target) => void this.current.drop(files, target));
    listenForKeys(
      this.bindings,
      (event) => this.current.mode.key(event),
      () => this.current.mode.history.revert(),
    );
    addEventListener('keyup', ({ key }) => {
      if (key.toUpperCase() === 'B') this.viewBar.peek(false);
    });
    addEventListener('blur', () => this.viewBar.peek(false));
    addEventListener('unhandledrejection', (event) => {
      if (wasShown(event.reason)) event.preventDefault();
      else this.current.showError(event.reason);
    });
    addEventListener('beforeunload', (event) => {
      if (this.workspaces.some(({ isAtRisk }) => isAtRisk)) event.preventDefault();
    });
  }

  private show(index: number): void {
    // A mode may report a change while it is being made, or half-way through one.
    this.workspaces[index] ??= new Workspace(this.tabs[index].create, () =>
      queueMicrotask(() => this.update()),
    );
    this.index = index;
    const { mode, messages } = this.current;
    this.tabButtons.forEach((tab, each) => {
      tab.ariaSelected = String(each === index);
      tab.tabIndex = each === index ? 0 : -1;
    });
    const panel = Object.assign(el('div', 'panel-area', mode.panel), {
      role: 'tabpanel',
      ariaLabel: mode.title,
    });
    this.sidebar.replaceChildren(panel, messages.element);
    this.stageArea.replaceChildren(mode.stage);
    history.replaceState(null, '', `#${mode.id}`);
    this.viewBar.apply();
    this.update();
    void this.current.start().then(() => this.update());
  }

  private update(): void {
    this.header.update();
    this.viewBar.showTiming(this.current.serverMilliseconds);
  }

  private showHelp(): void {
    const { title, shortcuts } = this.current.mode;
    showShortcuts({ Everywhere: this.bindings, [title]: shortcuts, Camera: MOUSE });
  }
}
