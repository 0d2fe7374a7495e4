// What is being mixed, as immutable values, and the requests that they stand for.
import type { Job } from '../../core/api';
import type { Model, Vec3 } from '../../core/model';

export type SprayMode = 'add' | 'erase' | 'smooth';
export type Combine = 'average' | 'add';

export interface Puff {
  readonly triangle: number;
  readonly barycentric: Vec3;
}

export interface Stroke {
  readonly points: readonly Puff[];
  readonly radius: number;
  readonly flow: number;
  readonly mode: SprayMode;
  readonly mirror?: 'x';
}

/** A mesh, or one of its morph targets. */
export interface Expression {
  readonly mesh: Model;
  readonly shape?: string | undefined;
}

export interface Source extends Expression {
  readonly key: number;
  readonly name: string;
  /** The posed surface that the API sprays on. Strokes cite its triangles. */
  readonly canvas: Model;
  readonly strength: number;
  /** If false, the source applies everywhere and its strokes are only kept for later. */
  readonly isPainted: boolean;
  readonly strokes: readonly Stroke[];
}

export interface Mix {
  readonly base: Model | null;
  readonly sources: readonly Source[];
  readonly combine: Combine;
}

export function withSource(mix: Mix, key: number, change: Partial<Source>): Mix {
  return {
    ...mix,
    sources: mix.sources.map((source) => (source.key === key ? { ...source, ...change } : source)),
  };
}

export function blendFields(
  mix: Mix,
  cite: (model: Model) => unknown = (model) => model,
): Record<string, unknown> {
  return {
    mesh: mix.base && cite(mix.base),
    sources: mix.sources.map(({ mesh, shape, strength, isPainted, strokes }) => ({
      ...((shape === undefined || mesh.id !== mix.base?.id) && { mesh: cite(mesh) }),
      ...(shape !== undefined && { shape }),
      strength,
      ...(isPainted && { weights: { strokes } }),
    })),
    combine: mix.combine,
  };
}

export function blendJob(mix: Mix): Job | null {
  if (!mix.base) return null;
  const sources = mix.sources.filter((source) => source.strength !== 0);
  // The API needs a source, and the base is one that moves nothing.
  const fields = sources.length
    ? blendFields({ ...mix, sources })
    : { mesh: mix.base, sources: [{ mesh: mix.base }] };
  return { operation: 'blend', fields };
}

export function weightsJob(source: Source): Job {
  return { operation: 'weights', fields: { mesh: source.canvas, weights: { strokes: source.strokes } } };
}

export function percent(share: number): string {
  return `${String(Math.round(share * 100))}%`;
}
