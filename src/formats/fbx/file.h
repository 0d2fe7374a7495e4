/* From the bytes of an FBX in either syntax to its tree, and back. */
#ifndef FW_FORMATS_FBX_FILE_H
#define FW_FORMATS_FBX_FILE_H

#include "formats/fbx/tree.h"

/* Refuses all versions but 7. The tree borrows the bytes. */
fw_fbx_tree *fw_fbx_open(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

/* Fails if any edit did. */
bool fw_fbx_save(const fw_fbx_tree *tree, fw_buffer *out);

#endif
