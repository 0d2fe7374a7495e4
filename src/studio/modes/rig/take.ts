// A take as weights for a character's shapes. The server reads the file and matches the names.
import { previewPositions, type Warning } from '../../core/api';

export interface Take {
  readonly seconds: number;
  readonly warnings: Warning[];
  /** One for each shape. */
  weightsAt(seconds: number): Float32Array;
}

/** Three shapes share each vertex of the stand-in, one along each axis. */
const AXES = [0, 1, 2];

/** It is played on a stand-in whose coordinates are the weights themselves, which makes the point cache their table. */
export async function readTake(file: File, shapes: readonly string[]): Promise<Take> {
  const vertices = Array.from({ length: Math.ceil(shapes.length / 3) }, () => [0, 0, 0]);
  const standIn = {
    vertices,
    shapes: shapes.map((name, index) => ({
      name,
      deltas: vertices.map((_, vertex) => AXES.map((axis) => Number(3 * vertex + axis === index))),
    })),
  };
  const { reply, positions } = await previewPositions({
    operation: 'animate',
    fields: { mesh: standIn, frames: file },
  });
  const width = 3 * vertices.length;
  const last = positions.length / width - 1;
  const rate = reply.report.fps as number;
  return {
    seconds: last / rate,
    warnings: reply.report.warnings,
    weightsAt(seconds) {
      const place = Math.min(seconds * rate, last);
      const [before, after] = [Math.floor(place) * width, Math.ceil(place) * width];
      return positions
        .slice(before, before + shapes.length)
        .map((weight, shape) => weight + (place % 1) * (positions[after + shape] - weight));
    },
  };
}
