// The viewport that shows the selected source: the spray tool, and the heat map that the API computes.
import { Vector3 } from 'three';
import { jsonOf, runJob } from '../../core/api';
import type { History } from '../../core/history';
import type { Latest } from '../../core/latest';
import type { Shell } from '../../core/mode';
import { spotPosition, type Model, type Spot } from '../../core/model';
import { el, percent } from '../../ui/controls';
import { Viewport, type Gesture, type Pointer } from '../../viewport/viewport';
import type { Brush } from './brush';
import { weightsJob, withSource, type Mix, type Source } from './mix';
import { PuffTrail } from './puff-trail';
import { sameNumbers } from './sources';

export class Easel {
  /** Always posed, since that is the surface that strokes land on. */
  readonly viewport = new Viewport('Expression', { before: false, displacement: false });
  private readonly caption = el('div', 'easel-caption');
  private readonly heatMaps: Latest<Float32Array>;
  private base: Model | null = null;
  private framed: Model | null = null;
  private source: Source | undefined;
  private weights: Float32Array | null = null;
  private hovered: Spot | null = null;

  constructor(
    private readonly shell: Shell,
    private readonly history: History<Mix>,
    private readonly brush: Brush,
  ) {
    this.heatMaps = shell.follow('Working out the weights', (weights) => this.showWeights(weights));
    this.viewport.element.append(this.caption);
    this.viewport.tool = {
      down: (pointer) => this.startStroke(pointer),
      hover: (pointer) => this.hover(pointer?.skinSpot ?? null),
    };
  }

  show(source: Source | undefined): void {
    const { base } = this.history.state;
    const last = this.source;
    const isAnother = source?.key !== last?.key || source?.canvas !== last?.canvas || base !== this.base;
    this.source = source;
    if (base !== this.base) this.framed = null;
    this.base = base;
    if (base && isAnother) {
      this.showCanvas(base, source?.canvas ?? base);
      this.viewport.setTitle(source?.name ?? 'No expression');
      this.hover(null);
    } else if (source?.isPainted === last?.isPainted && source?.strokes === last?.strokes) return;
    if (isAnother || !source?.isPainted) {
      this.heatMaps.clear();
      this.showWeights(null);
    }
    if (!source?.isPainted) return;
    this.heatMaps.request(async () => {
      const { weights } = jsonOf(await runJob(weightsJob(source))) as { weights: number[] };
      return Float32Array.from(weights);
    });
  }

  showBrush(): void {
    const { radius, mirror } = this.brush.settings();
    this.viewport.setBrush(this.hovered && { spot: this.hovered, radius, mirror: mirror !== undefined });
  }

  /** A canvas with the base's triangles is shown as a pose of the base, which leaves the camera where it is. */
  private showCanvas(base: Model, canvas: Model): void {
    const model = sameNumbers(base.triangles, canvas.triangles) ? base : canvas;
    if (model !== this.framed) this.viewport.setModel(model, base.frame);
    this.framed = model;
    this.viewport.setPositions(canvas.positions);
  }

  private hover(spot: Spot | null): void {
    this.hovered = spot;
    this.showBrush();
    this.caption.textContent = this.describe();
  }

  private showWeights(weights: Float32Array | null): void {
    this.weights = weights;
    this.viewport.setWeights(weights);
    this.caption.textContent = this.describe();
  }

  private describe(): string {
    if (!this.source && this.base?.shapes.length)
      return 'Choose from the Morph targets menu, or drop expressions here.';
    if (!this.source) return 'Drop expressions of this head here, or add them in the panel.';
    if (!this.source.isPainted) return 'Applies everywhere. Drag on the face to use only a part.';
    if (!this.weights) return '';
    const peak = `Peak ${percent(this.weights.reduce((a, b) => Math.max(a, b), 0))}`;
    return this.hovered ? `Here ${percent(this.weights[this.hovered.vertex] ?? 0)} · ${peak}` : peak;
  }

  private startStroke({ skinSpot: spot }: Pointer): Gesture | null {
    const { source, viewport, history } = this;
    if (!source || !spot) return null;
    const settings = this.brush.settings();
    if (settings.mode !== 'add' && source.strokes.length === 0) {
      this.shell.notify(`There is no paint to ${settings.mode} yet. Spray with Add first.`);
      return null;
    }
    const start = spotPosition(source.canvas, spot);
    const trail = new PuffTrail(source.canvas, settings.radius, spot);
    const preview = (): void => {
      const strokes = [...source.strokes, { ...settings, points: [...trail.puffs] }];
      // Paint on a source at 0% would show nothing.
      history.preview(
        withSource(history.state, source.key, { strokes, isPainted: true, strength: source.strength || 1 }),
      );
    };
    const follow = (pointer: Pointer): void => {
      if (this.source?.canvas !== source.canvas) return;
      const reached = new Vector3(...viewport.dragPoint(pointer.event, start));
      if (trail.extend(reached, (point) => viewport.spotBehind(point.toArray()))) preview();
      this.hover(pointer.skinSpot);
    };
    preview();
    return {
      move: follow,
      end(pointer) {
        follow(pointer);
        history.commit();
      },
    };
  }
}
