/* Rotations, and the pose that best carries one set of points onto another. */
#ifndef FW_NUMERIC_POSE_H
#define FW_NUMERIC_POSE_H

#include "base/vec3.h"

typedef struct fw_mat3 {
    fw_vec3 rows[3];
} fw_mat3;

static inline fw_mat3 fw_mat3_identity(void) {
    return (fw_mat3){{fw_vec(1, 0, 0), fw_vec(0, 1, 0), fw_vec(0, 0, 1)}};
}

static inline fw_vec3 fw_mat3_apply(const fw_mat3 *m, fw_vec3 v) {
    return fw_vec(fw_dot(m->rows[0], v), fw_dot(m->rows[1], v), fw_dot(m->rows[2], v));
}

/* Adds a bᵀ. */
static inline void fw_mat3_add_outer(fw_mat3 *m, fw_vec3 a, fw_vec3 b) {
    for (size_t i = 0; i < 3; i++)
        m->rows[i] = fw_add_scaled(m->rows[i], b, a.axis[i]);
}

/* The rotation R that maximises Σ to · R from, given Σ from toᵀ. Where several do, the smallest. */
fw_mat3 fw_best_rotation(const fw_mat3 *covariance);

/* Turns v by the smallest rotation that takes the unit vector `from` to the unit vector `to`. */
fw_vec3 fw_rotate_between(fw_vec3 v, fw_vec3 from, fw_vec3 to);

/* x ↦ to_centre + scale · rotation · (x − from_centre) */
typedef struct fw_pose {
    fw_mat3 rotation;
    double scale;
    fw_vec3 from_centre, to_centre;
} fw_pose;

static inline fw_vec3 fw_pose_direction(const fw_pose *pose, fw_vec3 v) {
    return fw_scale(fw_mat3_apply(&pose->rotation, v), pose->scale);
}

static inline fw_vec3 fw_pose_point(const fw_pose *pose, fw_vec3 p) {
    return fw_add(pose->to_centre, fw_pose_direction(pose, fw_sub(p, pose->from_centre)));
}

static inline fw_pose fw_pose_inverse(const fw_pose *pose) {
    const fw_vec3 *r = pose->rotation.rows;
    fw_mat3 back = {{fw_vec(r[0].x, r[1].x, r[2].x), fw_vec(r[0].y, r[1].y, r[2].y), fw_vec(r[0].z, r[1].z, r[2].z)}};
    return (fw_pose){back, 1 / pose->scale, pose->to_centre, pose->from_centre};
}

/* Orthogonal Procrustes analysis: least squares over `count` pairs. `weights` may be NULL; a pair of weight 0 is not
 * read. */
fw_pose fw_procrustes(const fw_vec3 *from, const fw_vec3 *to, const double *weights, size_t count, bool with_scale);

fw_vec3 fw_centroid(const fw_vec3 *points, size_t count);

/* The root mean square of the distances from the centroid. */
double fw_rms_radius(const fw_vec3 *points, size_t count);

#endif
