/* A surgery in an FBX file's tree. */
#ifndef FW_FORMATS_FBX_SURGERY_H
#define FW_FORMATS_FBX_SURGERY_H

#include "formats/codec.h"
#include "mesh/surgery.h"

/* Appends the changed file, in its own syntax. The parts join the host's geometry. Sets `places` as fw_operate does. */
bool fw_fbx_operate(fw_context *ctx, const fw_mesh *mesh, const fw_surgery *surgery, uint32_t *places, fw_buffer *out);

#endif
