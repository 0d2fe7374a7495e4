/* Positions alone, as little-endian float32 x y z. */
#ifndef FW_FORMATS_F32_H
#define FW_FORMATS_F32_H

#include "formats/codec.h"

bool fw_f32_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
