/* transfer: clone a head's expressions onto a head of another topology. */
#ifndef FW_OPS_TRANSFER_H
#define FW_OPS_TRANSFER_H

#include "ops/output.h"

typedef struct fw_transfer_request {
    const fw_input_mesh *mesh, *source;
    fw_landmark_list landmarks, source_landmarks; /* both empty for heads that overlap */
    fw_expression_list shapes;                    /* empty for the source's morph targets */
    double adapt;
    fw_weights weights;
    fw_output output;
} fw_transfer_request;

extern const fw_field FW_TRANSFER_FIELDS[];

/* The edit has a new shape for each expression, and borrows only `mesh`. */
bool fw_op_transfer(fw_op *op, const fw_transfer_request *request, fw_edit *edit);

#endif
