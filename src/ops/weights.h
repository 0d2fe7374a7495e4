/* The ways to say how much each vertex takes part. Each fills in one value for every vertex of the mesh. */
#ifndef FW_OPS_WEIGHTS_H
#define FW_OPS_WEIGHTS_H

#include "blend/spray.h"
#include "ops/inputs.h"
#include "ops/op.h"

/* 1 for the vertices of any of the groups, and 0 for the rest. */
bool fw_weigh_groups(fw_context *ctx, const fw_mesh *mesh, const fw_names *groups, double *values);

/* 1 where sign · position[axis] is positive and 0 where it is negative, with a smoothstep of `width` between. */
void fw_weigh_half(const fw_mesh *mesh, size_t axis, double sign, double width, double *values);

bool fw_op_spray(fw_op *op, const fw_input_mesh *canvas, const fw_mesh *rest, const fw_stroke *strokes, size_t count,
                 double *values);

#endif
