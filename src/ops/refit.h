/* refit: carry hair, brows, teeth or clothes from one shape of a mesh to another. */
#ifndef FW_OPS_REFIT_H
#define FW_OPS_REFIT_H

#include "ops/output.h"

typedef struct fw_refit_request {
    const fw_input_mesh *mesh, *before;
    const fw_input_mesh *after; /* NULL to make a shape of each expression */
    fw_expression_list shapes;  /* empty for the morph targets of `before` */
    fw_names rigid;
    fw_output output;
} fw_refit_request;

extern const fw_field FW_REFIT_FIELDS[];

bool fw_op_refit(fw_op *op, const fw_refit_request *request, fw_edit *edit);

#endif
