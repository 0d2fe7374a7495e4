/* Autodesk FBX 7, binary or text. All meshes are one, in world space and in the file's own unit and axes: by model,
 * then by control point. */
#ifndef FW_FORMATS_FBX_FBX_H
#define FW_FORMATS_FBX_FBX_H

#include "formats/codec.h"

/* Of any version. */
bool fw_is_fbx(fw_bytes bytes);

fw_mesh *fw_fbx_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

/* Keeps the file's version and syntax. */
bool fw_fbx_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

/* Rewrites the file with only these of its shapes. Their animations follow them. */
bool fw_fbx_arrange(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                    fw_buffer *out);

/* Writes binary FBX 7.4. */
bool fw_fbx_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
