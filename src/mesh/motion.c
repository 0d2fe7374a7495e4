#include "mesh/motion.h"

enum {
    VERTICES_PER_TASK = 4096
};

double fw_longest_motion(const fw_vec3 *motions, const double *weights, size_t count) {
    double length2 = 0;
    for (size_t v = 0; v < count; v++)
        if (!weights || weights[v] != 0)
            length2 = fw_max(length2, fw_length2(motions[v]));
    return sqrt(length2);
}

void fw_scale_motions(fw_vec3 *motions, double strength, const double *weights, size_t count) {
    for (size_t v = 0; (weights || strength != 1) && v < count; v++)
        motions[v] = fw_scale(motions[v], strength * (weights ? weights[v] : 1));
}

typedef struct application {
    const fw_vec3 *rest;
    fw_vec3 *motions;
    atomic_bool is_out_of_range;
} application;

static void apply_range(void *argument, size_t begin, size_t end) {
    application *self = argument;
    const fw_vec3 *rest = self->rest;
    fw_vec3 *motions = self->motions;
    for (size_t v = begin; v < end; v++) {
        motions[v] = fw_add(rest[v], motions[v]);
        if (!fw_is_in_range(motions[v]))
            self->is_out_of_range = true;
    }
}

bool fw_apply_motions(fw_context *ctx, const fw_vec3 *rest, size_t count, fw_vec3 *motions) {
    application self = {rest, motions, false};
    if (!fw_parallel_for(ctx, count, VERTICES_PER_TASK, apply_range, &self))
        return false;
    for (size_t v = 0; self.is_out_of_range && v < count; v++)
        if (!fw_is_in_range(motions[v]))
            return fw_fail(ctx, FW_ERROR_UNSOLVABLE,
                           "vertex %zu would move beyond 1e30; check the strength, the weights and the units", v);
    return true;
}
