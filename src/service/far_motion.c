#include "service/far_motion.h"

/* As a share of the bounding box's diagonal. A wide-open jaw goes about a third as far. */
#define FAR_MOTION 0.2

enum {
    MIN_POINTS = 8, /* fewer say nothing of the whole */
    SAMPLES = 128
};

/* Without `from`, the points are motions already. */
static bool is_mostly_far(const fw_vec3 *to, const fw_vec3 *from, size_t count, double distance) {
    size_t samples = fw_min_size(count, SAMPLES);
    size_t far = 0;
    for (size_t k = 0; k < samples; k++) {
        size_t i = k * count / samples;
        far += fw_length(from ? fw_sub(to[i], from[i]) : to[i]) > distance;
    }
    return count >= MIN_POINTS && 2 * far > samples;
}

void fw_warn_of_far_targets(fw_context *ctx, const fw_vec3 *moves, size_t count, const fw_mesh *mesh) {
    double distance = FAR_MOTION * fw_box_diagonal(mesh->bounds);
    if (is_mostly_far(moves, NULL, count, distance))
        fw_warn(ctx, "far_targets",
                "most landmarks move more than %.3g; check that targets and displacements are not mixed up, or for "
                "targets in another pose or units set align",
                distance);
}

void fw_warn_of_far_expression(fw_context *ctx, const char *name, const fw_mesh *expression, const fw_mesh *neutral) {
    double distance = FAR_MOTION * fw_box_diagonal(neutral->bounds);
    if (is_mostly_far(expression->positions, neutral->positions, neutral->vertex_count, distance))
        fw_warn(ctx, "far_expression",
                "most of %s is more than %.3g from its neutral head; check that both have the same units and pose",
                name, distance);
}
