/* STL files. */
#ifndef FW_FORMATS_STL_STL_H
#define FW_FORMATS_STL_STL_H

#include "formats/codec.h"

bool fw_is_stl(fw_bytes bytes);
fw_mesh *fw_stl_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes);
bool fw_stl_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
bool fw_stl_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
