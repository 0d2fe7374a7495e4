/* Where a mesh's joints go when its vertices move. */
#ifndef FW_MESH_JOINTS_H
#define FW_MESH_JOINTS_H

#include "mesh/mesh.h"

/* Joints shift one by one, but turn only all together, with the whole character. Animations set rotations outright, so
 * they would undo the turn of one joint, such as a jaw that was opened; a turn of the roots takes them along. */
typedef struct fw_moved_joints {
    fw_vec3 *positions; /* of each joint; exactly the old one if it is still */
    fw_mat3 turn;       /* of every joint */
    fw_mat3 stretch;    /* of the whole character, turn included, for the paths that its animations take */
    fw_affine whole;    /* the turn, uniform scale and shift that come closest to that */
    struct fw_joint_loads *loads;
} fw_moved_joints;

/* The mesh must have joints. The result is exact if all vertices move by one affine map. */
const fw_moved_joints *fw_follow_joints(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved);

/* Where a point that is fixed to a joint goes, such as a collider's centre. Sets by how much lengths grow there. */
fw_vec3 fw_follow_attachment(const fw_moved_joints *joints, uint32_t joint, fw_vec3 point, double *scale);

#endif
