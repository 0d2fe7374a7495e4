/* A surgery in a glTF document. */
#ifndef FW_FORMATS_GLTF_SURGERY_H
#define FW_FORMATS_GLTF_SURGERY_H

#include "formats/codec.h"
#include "mesh/surgery.h"

/* Appends the changed file, as a GLB. Each part becomes a primitive of the host's mesh. Sets `places` as fw_operate
 * does. */
bool fw_gltf_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, uint32_t *places, fw_buffer *out);

#endif
