/* glTF 2.0, as GLB or as JSON text. All primitives are one mesh in world space: by node, then by primitive. */
#ifndef FW_FORMATS_GLTF_GLTF_H
#define FW_FORMATS_GLTF_GLTF_H

#include "formats/codec.h"

bool fw_is_glb(fw_bytes bytes);

/* Tells glTF's JSON from any other. */
bool fw_is_gltf_text(fw_bytes bytes);

/* For a mesh that was read from glTF. */
bool fw_gltf_is_vrm(const fw_mesh *mesh);

fw_mesh *fw_gltf_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions);
bool fw_gltf_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
bool fw_gltf_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

/* Rewrites the file with only these of its shapes. Default weights, animations and VRM expressions follow them. */
bool fw_gltf_arrange(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                     fw_buffer *out);

#endif
