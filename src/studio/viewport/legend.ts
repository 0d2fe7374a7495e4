import { part } from './dom';
import { HEAT_COLOURS, type Heat } from './heat';

export class Legend {
  readonly element = part('legend');
  private readonly title = part('legend-title');
  private readonly ticks = part('legend-ticks');

  constructor() {
    const ramp = part('legend-ramp');
    ramp.style.background = `linear-gradient(to right, ${HEAT_COLOURS.join()})`;
    this.element.append(this.title, ramp, this.ticks);
    this.show(null);
  }

  show(heat: Heat | null): void {
    this.element.hidden = !heat;
    this.title.textContent = heat?.title ?? '';
    this.ticks.replaceChildren(...(heat?.ticks ?? []).map((tick) => part('legend-tick', tick)));
  }
}
