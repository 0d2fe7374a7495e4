/* The API's JSON mesh. */
#ifndef FW_FORMATS_JSON_MESH_H
#define FW_FORMATS_JSON_MESH_H

#include "formats/codec.h"
#include "formats/json/reader.h"

/* As the JSON spells fw_group_kind; NULL-terminated. */
extern const char *const FW_GROUP_KIND_NAMES[];

fw_mesh *fw_json_mesh_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

/* The mesh borrows nothing from the value. */
fw_mesh *fw_json_mesh_decode(fw_context *ctx, fw_arena *arena, const fw_json *value);

bool fw_json_mesh_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);

#endif
