#include "formats/gltf/job.h"

bool fw_gltf_is_turned(const fw_gltf_block *before, const fw_gltf_block *after) {
    size_t count = before->to_world == after->to_world ? 0 : before->is_skinned ? before->count : 1;
    for (size_t v = 0; v < count; v++)
        if (!fw_mat3_equal(&before->to_world[v], &after->to_world[v]))
            return true;
    return false;
}

fw_vec3 fw_gltf_to_local(fw_context *ctx, const fw_gltf_block *block, size_t vertex, fw_vec3 motion) {
    fw_mat3 inverse;
    if (fw_mat3_invert(fw_gltf_to_world(block, vertex), &inverse))
        return fw_mat3_apply(&inverse, motion);
    fw_warn(ctx, "collapsed_node", "vertices under a node or joint with a scale of 0 were not moved");
    return (fw_vec3){0};
}
