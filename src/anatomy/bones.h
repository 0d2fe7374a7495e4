/* The rigid motion of a bone, told from skin that lies on it but also has muscles of its own. */
#ifndef FW_ANATOMY_BONES_H
#define FW_ANATOMY_BONES_H

#include "mesh/surface.h"
#include "numeric/pose.h"

#define FW_BONE_SAMPLES 96

typedef struct fw_bone {
    size_t count;
    uint32_t nodes[FW_BONE_SAMPLES];
} fw_bone;

/* Draws nodes in proportion to their weights, one a node. If all are 0 it draws none. */
fw_bone fw_bone_sample(const double *weights, size_t node_count);

/* The pose that most of the bone's skin agrees on. If that much is still, it moves nothing at all. */
fw_pose fw_bone_pose(const fw_bone *bone, const fw_vec3 *positions, const fw_vec3 *motions);

typedef struct fw_jaw {
    fw_bone chin;
    fw_bone witnesses; /* wider skin, which a jaw takes with it and a pout does not */
    fw_vec3 hinge;     /* roughly; a chin alone is too small to tell how far it has turned */
} fw_jaw;

/* The pose of the parent, unless the chin departs from that as one rigid body and its witnesses go along. */
fw_pose fw_jaw_pose(const fw_jaw *jaw, const fw_pose *parent, const fw_vec3 *positions, const fw_vec3 *motions);

static inline fw_vec3 fw_pose_motion(const fw_pose *pose, fw_vec3 point) {
    return fw_sub(fw_pose_point(pose, point), point);
}

#endif
