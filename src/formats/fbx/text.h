/* FBX as text, which exporters call ASCII. */
#ifndef FW_FORMATS_FBX_TEXT_H
#define FW_FORMATS_FBX_TEXT_H

#include "formats/fbx/tree.h"

bool fw_fbx_is_text(fw_bytes bytes);

/* As the comment on the first line states it, or 0. */
uint32_t fw_fbx_text_version(fw_bytes bytes);

/* Fills in an empty tree, which borrows the bytes. */
bool fw_fbx_parse_text(fw_fbx_tree *tree, fw_bytes bytes);

void fw_fbx_save_text(const fw_fbx_tree *tree, fw_buffer *out);

#endif
