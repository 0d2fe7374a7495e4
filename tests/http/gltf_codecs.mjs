// Usage: node gltf_codecs.mjs MODE < in.glb > out.glb. See gltf_codecs.py.
import { readFileSync } from "node:fs";
import { Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptDecoder, MeshoptEncoder } from "meshoptimizer";

const mode = process.argv[2];
const input = new Uint8Array(readFileSync(0));
await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const io = new NodeIO()
  .setLogger(new Logger(Logger.Verbosity.SILENT))
  .registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({
    "draco3d.decoder": await draco.createDecoderModule(),
    "draco3d.encoder": await draco.createEncoderModule(),
    "meshopt.decoder": MeshoptDecoder,
    "meshopt.encoder": MeshoptEncoder,
  });

// The content of the buffer that the compressed views stand in.
async function fallback() {
  const { json, resources } = await io.binaryToJSON(input);
  const data = Object.values(resources)[0];
  const out = new Uint8Array(json.buffers[1].byteLength);
  for (const view of json.bufferViews.filter((each) => each.buffer === 1)) {
    const [{ byteOffset = 0, byteLength, count, byteStride, mode, filter }] = Object.values(view.extensions);
    const packed = data.subarray(byteOffset, byteOffset + byteLength);
    MeshoptDecoder.decodeGltfBuffer(out.subarray(view.byteOffset), count, byteStride, packed, mode, filter);
  }
  return out;
}

async function recode() {
  const document = await io.readBinary(input);
  for (const extension of document.getRoot().listExtensionsUsed()) {
    if (extension.extensionName.endsWith("_compression")) extension.dispose();
  }
  const [kind, method] = {
    plain: [],
    meshopt: [EXTMeshoptCompression, EXTMeshoptCompression.EncoderMethod.QUANTIZE],
    meshopt_filtered: [EXTMeshoptCompression, EXTMeshoptCompression.EncoderMethod.FILTER],
    draco: [KHRDracoMeshCompression, KHRDracoMeshCompression.EncoderMethod.EDGEBREAKER],
    draco_sequential: [KHRDracoMeshCompression, KHRDracoMeshCompression.EncoderMethod.SEQUENTIAL],
  }[mode];
  if (kind) document.createExtension(kind).setRequired(true).setEncoderOptions({ method });
  return io.writeBinary(document);
}

process.stdout.write(await (mode === "fallback" ? fallback() : recode()));
