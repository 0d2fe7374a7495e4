/* A mesh's skeleton as a new file has it: each joint only turned and shifted, which every format can hold. */
#ifndef FW_MESH_REST_POSE_H
#define FW_MESH_REST_POSE_H

#include "mesh/mesh.h"

/* From each joint's space to that of the vertices, once those are at `positions`. The mesh must have joints. */
fw_affine *fw_rigid_rest_pose(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions);

/* From a joint's space to its parent's, in such a pose. */
fw_affine fw_rest_in_parent(const fw_mesh *mesh, const fw_affine *rests, size_t joint);

#endif
