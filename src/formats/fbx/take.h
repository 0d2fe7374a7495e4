/* A take of shape weights, as curves on the channels of blend shapes. */
#ifndef FW_FORMATS_FBX_TAKE_H
#define FW_FORMATS_FBX_TAKE_H

#include "formats/codec.h"
#include "formats/fbx/tree.h"

/* Adds it to the tree as it is now, and makes it the current take. It replaces one with the same name. */
bool fw_fbx_add_take(fw_fbx_tree *tree, const fw_shape_animation *animation);

#endif
