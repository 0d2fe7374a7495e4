/* deform: move landmarks, and every other vertex follows. */
#ifndef FW_OPS_DEFORM_H
#define FW_OPS_DEFORM_H

#include "ops/output.h"
#include "ops/parts.h"
#include "ops/warp.h"

/* The landmarks go by `displacements`, or else to `targets`, or else to their own places on `reference`. */
typedef struct fw_deform_request {
    fw_warp_request warp;
    const fw_vec3 *displacements;   /* one a landmark; may be NULL */
    fw_landmark_list targets;       /* on `reference` if there is one; may be empty */
    const fw_input_mesh *reference; /* may be NULL */
    fw_part_names parts;
    fw_output output;
} fw_deform_request;

extern const fw_field FW_DEFORM_FIELDS[];

bool fw_op_deform(fw_op *op, const fw_deform_request *request, fw_edit *edit);

#endif
