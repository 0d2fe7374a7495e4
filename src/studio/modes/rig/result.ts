// A rigged character as the studio shows it, and what the server found wrong with it.
import { previewMesh, type Reply, type Warning } from '../../core/api';
import { type FoundLandmark, spotsOf, texturedGlb } from '../../core/heads';
import { readLooks } from '../../core/looks';
import {
  type JsonMesh,
  Model,
  type NamedSpot,
  nearestVertex,
  vertexPosition,
  vertexSpot,
} from '../../core/model';
import { type Shape, shapeOf } from '../../core/shapes';
import { jobOf, type RigState, withPoints } from './state';

/** Where in a shape a finding shows. */
export interface Flaw {
  readonly code: string;
  readonly shape: string;
  readonly vertex: number;
}

export interface Finding extends Warning {
  readonly flaws: readonly Flaw[];
  /** The names of those that it is about. */
  readonly landmarks: readonly string[];
}

export interface Rigged {
  readonly from: RigState;
  readonly reply: Reply;
  /** The character itself, unless it gained the inside of a mouth. */
  readonly model: Model;
  readonly shapes: readonly Shape[];
  /** The names of the shapes that the rig gave it. */
  readonly made: ReadonlySet<string>;
  /** The names in a rig that the character had already. */
  readonly taken: readonly string[];
  /** On the character as it came. */
  readonly landmarks: readonly NamedSpot[];
  readonly findings: readonly Finding[];
}

/** Digits of positions. Fewer would shift the vertices of a face that is far from the origin. */
const PRECISION = 6;

async function withMouth(from: RigState, mesh: JsonMesh): Promise<Model> {
  const { model } = from;
  const opened = new Model(model.upload, model.stored, { ...mesh, shapes: [] });
  opened.frame = model.frame;
  // The view tells the skin and the eyes by these. The new parts have renumbered the vertices.
  opened.landmarks = model.landmarks.flatMap(({ name, spot }) => {
    const moved = vertexSpot(opened, nearestVertex(opened, vertexPosition(model.positions, spot.vertex)));
    return moved ? { name, spot: moved } : [];
  });
  if (model.looks) opened.looks = await readLooks(await texturedGlb(jobOf(from), model), opened);
  return opened;
}

function findingOf({ code, detail }: Warning, { reply, landmarks }: Omit<Rigged, 'findings'>): Finding {
  const flaws = ((reply.report.flaws ?? []) as Flaw[]).filter((flaw) => flaw.code === code);
  const words = detail.includes('landmark') ? detail.split(/[\s,;:()"]+/) : [];
  // The panel lists the shapes itself, and the ring on the face stands for the vertex. Landmarks
  // that a request would give are placed here.
  const text =
    flaws.length > 0
      ? detail.replace(/^(.*?) in: .*/s, 'At the ring, $1.')
      : detail.replace(/\bgive\b/, 'place');
  return {
    code,
    detail: text,
    flaws,
    landmarks: words.filter((word) => landmarks.some(({ name }) => name === word)),
  };
}

export async function rig(from: RigState): Promise<Rigged> {
  const { reply, mesh } = await previewMesh(jobOf(from), PRECISION);
  const used = reply.report.settings?.landmarks as FoundLandmark[] | undefined;
  const shapes = (mesh.shapes ?? []).map(shapeOf);
  const taken = (reply.report.existing_shapes ?? []) as string[];
  const isOwn = (name: string): boolean =>
    from.model.shapes.some((own) => name === own.name || name === `${own.name}.original`);
  const isMade = (name: string): boolean => (taken.includes(name) ? from.existing !== 'keep' : !isOwn(name));
  const rigged = {
    from,
    reply,
    model: mesh.vertices.length === from.model.vertexCount ? from.model : await withMouth(from, mesh),
    shapes,
    made: new Set(shapes.map(({ name }) => name).filter(isMade)),
    taken,
    landmarks: withPoints(used ? spotsOf(from.model, used) : from.model.landmarks, from.points),
  };
  return { ...rigged, findings: reply.report.warnings.map((warning) => findingOf(warning, rigged)) };
}
