/* PLY files. */
#ifndef FW_FORMATS_PLY_PLY_H
#define FW_FORMATS_PLY_PLY_H

#include "formats/codec.h"

bool fw_is_ply(fw_bytes bytes);
fw_mesh *fw_ply_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes);
bool fw_ply_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
bool fw_ply_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
