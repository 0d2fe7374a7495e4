/* The deltas of an FBX file's blend shapes. */
#ifndef FW_FORMATS_FBX_SHAPES_H
#define FW_FORMATS_FBX_SHAPES_H

#include "formats/fbx/scene.h"

/* One Shape object, in its geometry's space and with the instance's numbers for vertices. Some deltas may be zero. */
typedef struct fw_fbx_target {
    fw_shape deltas;
    const fw_vec3 *normals; /* what it adds to them: one for each delta, or NULL */
} fw_fbx_target;

/* `object` may be NULL, for a target that moves nothing. */
bool fw_fbx_read_target(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_instance *instance,
                        const fw_fbx_object *object, fw_fbx_target *target);

/* Normals that are NULL are written as zeros, as Maya does. */
void fw_fbx_put_target(fw_fbx_tree *tree, fw_fbx_record *record, const fw_fbx_target *target);

/* Gives the mesh one shape for each name that channels have. */
bool fw_fbx_read_shapes(const fw_fbx_scene *scene, fw_arena *arena, fw_mesh *mesh);

#endif
