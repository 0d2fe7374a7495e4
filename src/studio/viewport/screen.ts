import { WebGLRenderer, type Camera, type Scene } from 'three';
import { part } from './dom';

const MAX_PIXEL_RATIO = 2;

/** The canvas. It takes a WebGL context, of which a page has few, only when first drawn on. */
export class Screen {
  readonly element = part('screen');
  private renderer: WebGLRenderer | null | undefined;
  private sizeKey = '';

  constructor(private readonly onRestored: () => void) {}

  draw(scene: Scene, camera: Camera): void {
    if (this.renderer === undefined) this.renderer = this.open();
    if (!this.renderer) return;
    const size = [
      this.element.clientWidth,
      this.element.clientHeight,
      Math.min(devicePixelRatio, MAX_PIXEL_RATIO),
    ] as const;
    if (size.join() !== this.sizeKey) this.renderer.setDrawingBufferSize(...size);
    this.sizeKey = size.join();
    this.renderer.render(scene, camera);
  }

  private open(): WebGLRenderer | null {
    const canvas = document.createElement('canvas');
    const context = canvas.getContext('webgl2', { alpha: true, antialias: true });
    if (!context) {
      this.element.textContent = 'The 3D view needs WebGL 2, which this browser lacks or has turned off.';
      return null;
    }
    this.element.append(canvas);
    const renderer = new WebGLRenderer({ canvas, context, alpha: true });
    canvas.addEventListener('webglcontextrestored', this.onRestored);
    return renderer;
  }
}
