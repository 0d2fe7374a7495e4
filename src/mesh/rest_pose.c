#include "mesh/rest_pose.h"

#include "mesh/joints.h"

fw_affine *fw_rigid_rest_pose(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions) {
    FW_SCOPED_ARENA(scratch);
    const fw_moved_joints *moved =
        positions == mesh->positions ? NULL : fw_follow_joints(ctx, &scratch, mesh, positions);
    fw_affine *rests = moved || positions == mesh->positions ? FW_NEW(ctx, arena, fw_affine, mesh->joint_count) : NULL;
    for (size_t j = 0; rests && j < mesh->joint_count; j++) {
        rests[j] = mesh->joints[j].rest;
        if (moved)
            rests[j] = (fw_affine){fw_mat3_multiply(&moved->turn, &rests[j].linear), moved->positions[j]};
        rests[j].linear = fw_nearest_rotation(&rests[j].linear);
    }
    return rests;
}

fw_affine fw_rest_in_parent(const fw_mesh *mesh, const fw_affine *rests, size_t joint) {
    uint32_t parent = mesh->joints[joint].parent;
    fw_affine inverse;
    return parent != FW_NONE && fw_affine_invert(&rests[parent], &inverse) ? fw_affine_compose(&inverse, &rests[joint])
                                                                           : rests[joint];
}
