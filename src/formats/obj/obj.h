/* Wavefront OBJ. */
#ifndef FW_FORMATS_OBJ_OBJ_H
#define FW_FORMATS_OBJ_OBJ_H

#include "formats/codec.h"

fw_mesh *fw_obj_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

/* Appends an fw_bytes for each mtllib statement, without reading the mesh. */
void fw_obj_list_libraries(fw_bytes bytes, fw_buffer *libraries);

/* The mesh's own file, byte for byte but for the numbers that changed. */
bool fw_obj_rewrite(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

/* A new file, for a mesh from another format. */
bool fw_obj_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
