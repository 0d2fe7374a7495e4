/* The rigid motion of a bone, told from skin that lies on it but also has muscles of its own. */
#ifndef FW_DEFORM_BONES_H
#define FW_DEFORM_BONES_H

#include "mesh/pose.h"
#include "mesh/surface.h"

#define FW_BONE_SAMPLES 96

typedef struct fw_bone {
    size_t count;
    uint32_t nodes[FW_BONE_SAMPLES];
} fw_bone;

/* Draws nodes in proportion to their weights, one a node. If all are 0 it draws none. */
fw_bone fw_bone_sample(const double *weights, size_t node_count);

/* The pose that most of the bone's skin agrees on. If that much is still, it moves nothing at all. */
fw_pose fw_bone_pose(const fw_bone *bone, const fw_vec3 *positions, const fw_vec3 *motions);

/* For a bone that hangs from another: the parent's pose, unless its skin departs from that as one rigid body. */
fw_pose fw_bone_pose_under(const fw_bone *bone, const fw_pose *parent, const fw_vec3 *positions,
                           const fw_vec3 *motions);

static inline fw_vec3 fw_pose_motion(const fw_pose *pose, fw_vec3 point) {
    return fw_sub(fw_pose_point(pose, point), point);
}

#endif
