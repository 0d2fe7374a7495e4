/* Adding, replacing, renaming and removing the channels of blend shapes. */
#ifndef FW_FORMATS_FBX_CHANNELS_H
#define FW_FORMATS_FBX_CHANNELS_H

#include "formats/codec.h"
#include "formats/fbx/scene.h"

/* For each instance: true if one of the shapes moves it, or has the name of one of its channels. If that is none, the
 * largest takes them, so that shapes that move nothing keep their names. */
bool *fw_fbx_choose_takers(const fw_fbx_scene *scene, const fw_shape *shapes, size_t count);

/* Gives each instance that takes them all the shapes. One with a channel's name takes its place and its animation, and
 * its in-betweens go to its backup, if it has one. The takers must share no object. `output` is NULL for a new file. */
bool fw_fbx_add_shapes(fw_fbx_scene *scene, const bool *takes_shapes, const fw_shape *shapes, size_t count,
                       const fw_mesh_output *output);

/* Leaves only these of the mesh's shapes, in this order and under these names. */
bool fw_fbx_keep_shapes(fw_fbx_scene *scene, const fw_kept_shape *kept, size_t count);

#endif
