/* wrap: lay one mesh onto the surface of another. */
#ifndef FW_OPS_WRAP_H
#define FW_OPS_WRAP_H

#include "ops/output.h"
#include "ops/warp.h"

typedef struct fw_wrap_request {
    const fw_input_mesh *mesh, *reference;
    fw_landmark_list landmarks, targets; /* may be empty or partial */
    fw_align align;
    double stiffness;
    fw_weights weights;
    fw_output output;
} fw_wrap_request;

extern const fw_field FW_WRAP_FIELDS[];

bool fw_op_wrap(fw_op *op, const fw_wrap_request *request, fw_edit *edit);

#endif
