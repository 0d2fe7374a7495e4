/* Signs that inputs do not belong together: another topology, other units or another pose. */
#ifndef FW_OPS_CHECKS_H
#define FW_OPS_CHECKS_H

#include "ops/inputs.h"

/* Refuses another vertex count or order than that of `base`. */
bool fw_check_topology(fw_context *ctx, const fw_input_mesh *input, const fw_input_mesh *base);

/* Each must have the topology of `neutral` and a name of its own. Warns of those that lie far from it. */
bool fw_check_expressions(fw_context *ctx, const fw_expression_list *list, const fw_input_mesh *neutral);

/* Refuses more new shapes than the limit on vertices leaves room for. */
bool fw_check_delta_count(fw_context *ctx, size_t shape_count, const fw_mesh *mesh);

void fw_warn_of_far_landmarks(fw_context *ctx, const fw_landmark_list *list, const fw_mesh *mesh);

/* A face moves a little, so these warn when most of it goes far. `moves` has one displacement a landmark. */
void fw_warn_of_far_targets(fw_context *ctx, const fw_vec3 *moves, size_t count, const fw_mesh *mesh);
void fw_warn_of_far_expression(fw_context *ctx, const fw_input_mesh *expression, const fw_mesh *neutral);

#endif
