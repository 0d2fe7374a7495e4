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
  /** Adding raises no weight above this. */
  readonly ceiling?: number;
  readonly mirror?: 'x' | { readonly origin: Vec3; readonly normal: Vec3 };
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

export function sourceNamer(sources: readonly Source[]): Job['nameOf'] {
  return (_list, index) => sources[index] && (sources[index].shape ?? sources[index].mesh.fileName);
}

export function activeSources({ sources }: Mix): Source[] {
  return sources.filter((source) => source.strength !== 0);
}

export function blendJob(mix: Mix): Job | null {
  if (!mix.base) return null;
  const sources = activeSources(mix);
  // The API needs a source, and the base is one that moves nothing.
  const fields = sources.length
    ? blendFields({ ...mix, sources })
    : { mesh: mix.base, sources: [{ mesh: mix.base }] };
  return { operation: 'blend', fields, nameOf: sourceNamer(sources) };
}

export function weightsJob(source: Source): Job {
  return { operation: 'weights', fields: { mesh: source.canvas, weights: { strokes: source.strokes } } };
}
