/* From one displacement a vertex to the vertices' new places. Weights are one a vertex, or NULL for all 1. */
#ifndef FW_MESH_MOTION_H
#define FW_MESH_MOTION_H

#include "base/context.h"
#include "base/vec3.h"

/* Leaves out the vertices of weight 0. */
double fw_longest_motion(const fw_vec3 *motions, const double *weights, size_t count);

void fw_scale_motions(fw_vec3 *motions, double strength, const double *weights, size_t count);

/* Turns the motions into positions. Fails if one is out of range. */
bool fw_apply_motions(fw_context *ctx, const fw_vec3 *rest, size_t count, fw_vec3 *motions);

#endif
