/* KHR_draco_mesh_compression. Reading gives each compressed accessor a view of its own, so that the rest of the code
 * sees plain glTF. Saving takes those away again from the primitives that still are what their stream holds. */
#ifndef FW_FORMATS_GLTF_DRACO_H
#define FW_FORMATS_GLTF_DRACO_H

#include "formats/gltf/document.h"

#define FW_GLTF_DRACO "KHR_draco_mesh_compression"

/* Extends the document's tree, views and accessors. A primitive that has a plain copy of everything is left alone. */
bool fw_gltf_unpack_draco(fw_context *ctx, fw_arena *arena, fw_gltf_document *document);

/* True if every accessor that the primitive's stream provides is still the one that was unpacked from it. */
bool fw_gltf_matches_draco(const fw_gltf_document *document, const cJSON *primitive);

#endif
