/* Binary FBX. */
#ifndef FW_FORMATS_FBX_BINARY_H
#define FW_FORMATS_FBX_BINARY_H

#include "formats/fbx/tree.h"

bool fw_fbx_is_binary(fw_bytes bytes);

/* 0 if the header is cut off. */
uint32_t fw_fbx_binary_version(fw_bytes bytes);

/* Fills in an empty tree, which borrows the bytes. */
bool fw_fbx_parse_binary(fw_fbx_tree *tree, fw_bytes bytes);

bool fw_fbx_save_binary(const fw_fbx_tree *tree, fw_buffer *out);

/* Adds FileId and CreationTime. Autodesk's reader checks them against the code in the footer. */
void fw_fbx_add_file_id(fw_fbx_tree *tree);

#endif
