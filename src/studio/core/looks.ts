// A model's materials and colour textures. They are read from a GLB's JSON and images alone: the geometry comes
// from the server, so no compression of it matters here.
import type { Model } from './model';

export interface Material {
  /** Linear red, green and blue, and alpha. */
  readonly colour: readonly number[];
  readonly image: ImageBitmap | null;
  readonly sampler: { wrapS?: number; wrapT?: number };
  readonly transform: { offset?: [number, number]; scale?: [number, number]; rotation?: number };
  readonly alphaMode: string;
  readonly alphaCutoff: number;
  readonly isDoubleSided: boolean;
  /** Its shading is painted on, as a cartoon's is. */
  readonly isUnlit: boolean;
}

export interface Looks {
  readonly materials: readonly Material[];
  /** For each triangle, an index into `materials`. */
  readonly ofTriangles: Uint32Array;
}

interface Primitive {
  attributes: { POSITION?: number; TEXCOORD_0?: number };
  indices?: number;
  material?: number;
  mode?: number;
}

interface GltfMaterial {
  name?: string;
  pbrMetallicRoughness?: {
    baseColorFactor?: number[];
    baseColorTexture?: { index: number; extensions?: { KHR_texture_transform?: Material['transform'] } };
  };
  alphaMode?: string;
  alphaCutoff?: number;
  doubleSided?: boolean;
  extensions?: Record<string, unknown>;
}

interface Gltf {
  nodes?: { mesh?: number }[];
  meshes: { primitives: Primitive[] }[];
  accessors: { count: number; componentType: number }[];
  materials?: GltfMaterial[];
  textures?: { source?: number; sampler?: number; extensions?: { EXT_texture_webp?: { source: number } } }[];
  samplers?: Material['sampler'][];
  images?: { bufferView?: number; uri?: string }[];
  bufferViews: { byteOffset?: number; byteLength: number }[];
}

const JSON_START = 20;
const CHUNK_HEADER = 8;
const FLOAT = 5126;
const TRIANGLES = 4;

async function decodeImage(gltf: Gltf, binary: Blob, index: number): Promise<ImageBitmap | null> {
  const { bufferView = -1, uri = '' } = gltf.images?.[index] ?? {};
  const { byteOffset = 0, byteLength = 0 } = gltf.bufferViews[bufferView] ?? {};
  const embedded = /^data:[^,]*;base64,/.exec(uri);
  try {
    const bytes = embedded
      ? new Blob([Uint8Array.from(atob(uri.slice(embedded[0].length)), (byte) => byte.charCodeAt(0))])
      : binary.slice(byteOffset, byteOffset + byteLength);
    return await createImageBitmap(bytes, { premultiplyAlpha: 'none', colorSpaceConversion: 'none' });
  } catch {
    // An image that is in another file, or that browsers cannot show, leaves the material's plain colour.
    return null;
  }
}

function primitivesOf({ nodes = [], meshes }: Gltf): Primitive[] {
  return nodes.flatMap(({ mesh }) => (mesh === undefined ? [] : meshes[mesh].primitives));
}

/** The last one is glTF's default, for triangles that have none. */
function readMaterials(gltf: Gltf, binary: Blob): Promise<Material[]> {
  const images: Promise<ImageBitmap | null>[] = [];
  // The server has put the transform into quantized UVs already.
  const quantized = new Set(
    primitivesOf(gltf)
      .filter(({ attributes }) => gltf.accessors[attributes.TEXCOORD_0 ?? -1]?.componentType !== FLOAT)
      .map(({ material }) => material),
  );
  const read = async (material: GltfMaterial, index: number): Promise<Material> => {
    const { baseColorFactor = [1, 1, 1, 1], baseColorTexture: use } = material.pbrMetallicRoughness ?? {};
    const texture = gltf.textures?.[use?.index ?? -1];
    const source = texture?.source ?? texture?.extensions?.EXT_texture_webp?.source;
    return {
      colour: baseColorFactor,
      image: source === undefined ? null : await (images[source] ??= decodeImage(gltf, binary, source)),
      sampler: gltf.samplers?.[texture?.sampler ?? -1] ?? {},
      transform: (!quantized.has(index) && use?.extensions?.KHR_texture_transform) || {},
      alphaMode: material.alphaMode ?? 'OPAQUE',
      alphaCutoff: material.alphaCutoff ?? 0.5,
      isDoubleSided: material.doubleSided ?? false,
      isUnlit: material.extensions?.KHR_materials_unlit !== undefined,
    };
  };
  return Promise.all([...(gltf.materials ?? []), { doubleSided: true }].map(read));
}

function triangleCount(gltf: Gltf, { indices, attributes, mode = TRIANGLES }: Primitive): number {
  const corners = gltf.accessors[indices ?? attributes.POSITION ?? -1]?.count ?? 0;
  return mode < TRIANGLES ? 0 : mode === TRIANGLES ? Math.floor(corners / 3) : Math.max(0, corners - 2);
}

/** A glTF's triangles come in the order of its primitives. Those of other formats know their materials by name. */
function assignMaterials(gltf: Gltf, model: Model): Uint32Array {
  const { materials = [] } = gltf;
  const ofTriangles = new Uint32Array(model.triangles.length / 3).fill(materials.length);
  if (['glb', 'gltf', 'vrm'].includes(model.format)) {
    let first = 0;
    for (const primitive of primitivesOf(gltf))
      ofTriangles.fill(
        primitive.material ?? materials.length,
        first,
        (first += triangleCount(gltf, primitive)),
      );
    if (first === ofTriangles.length) return ofTriangles;
  }
  const indices = new Map(materials.map(({ name }, index) => [name, index]));
  for (const { name, first, end } of model.materialRuns)
    ofTriangles.fill(indices.get(name) ?? materials.length, first, end);
  return ofTriangles;
}

/** `glb` is the model in that format. Null if it has only greys or one plain colour, which say less than clay. */
export async function readLooks(glb: Blob, model: Model): Promise<Looks | null> {
  const jsonEnd = JSON_START + new DataView(await glb.slice(12, 16).arrayBuffer()).getUint32(0, true);
  const gltf = JSON.parse(await glb.slice(JSON_START, jsonEnd).text()) as Gltf;
  const materials = await readMaterials(gltf, glb.slice(jsonEnd + CHUNK_HEADER));
  const ofTriangles = assignMaterials(gltf, model);
  const used = [...new Set(ofTriangles)].map((index) => materials[index]);
  const isGrey = ({ colour: [red, green, blue] }: Material): boolean =>
    Math.abs(red - green) + Math.abs(green - blue) < 0.02;
  const isPlain =
    used.every(({ image }) => !image) &&
    (used.every(isGrey) || used.every(({ colour }) => colour.join() === used[0].colour.join()));
  return isPlain ? null : { materials, ofTriangles };
}
