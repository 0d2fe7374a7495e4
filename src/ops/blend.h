/* blend: mix expressions of one topology under per-vertex weights.
 * A source is reduced to the vertices that it moves before the next is looked at, so many need little memory. */
#ifndef FW_OPS_BLEND_H
#define FW_OPS_BLEND_H

#include "blend/blend.h"
#include "ops/output.h"

typedef struct fw_blend_input {
    fw_expression expression; /* its name is not used */
    const fw_input_mesh *neutral;
    double strength;
} fw_blend_input;

typedef struct fw_blend_request {
    const fw_input_mesh *mesh;
    const fw_shape *motions; /* one a source, from fw_op_source_motion */
    size_t source_count;
    fw_combine combine;
    double fade;
    fw_output output;
} fw_blend_request;

extern const fw_field FW_BLEND_FIELDS[];

/* Checks a source against the mesh, and gives it as it shows its expression, which is what strokes are sprayed on. */
const fw_input_mesh *fw_pose_source(fw_context *ctx, fw_arena *arena, const fw_input_mesh *mesh,
                                    const fw_blend_input *source);

bool fw_op_source_motion(fw_op *op, const fw_blend_input *source, const fw_input_mesh *posed, const fw_weights *weights,
                         fw_shape *motion);

bool fw_op_blend(fw_op *op, const fw_blend_request *request, fw_edit *edit);

#endif
