/* shapes: add, keep, drop, mirror, split and rename a mesh's shapes. */
#ifndef FW_OPS_SHAPES_H
#define FW_OPS_SHAPES_H

#include "ops/output.h"

typedef struct fw_shapes_request {
    const fw_input_mesh *mesh;
    fw_expression_list add;
    fw_names keep; /* with NULL items for all */
    fw_names drop, split;
    fw_name_pairs mirror, rename;
    fw_landmark_list landmarks;
    fw_output output;
} fw_shapes_request;

extern const fw_field FW_SHAPES_FIELDS[];

/* The edit has all the shapes that the mesh is to have, and borrows only `mesh`. */
bool fw_op_shapes(fw_op *op, const fw_shapes_request *request, fw_edit *edit);

#endif
