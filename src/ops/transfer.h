/* transfer: clone a head's expressions onto a head of another topology. */
#ifndef FW_OPS_TRANSFER_H
#define FW_OPS_TRANSFER_H

#include "ops/output.h"
#include "ops/pairing.h"
#include "ops/parts.h"
#include "transfer/transfer.h"

typedef struct fw_transfer_request {
    const fw_input_mesh *mesh, *source;
    fw_landmark_list landmarks, source_landmarks; /* may be empty or partial */
    fw_expression_list shapes;                    /* empty for the source's morph targets */
    double adapt;
    fw_weights weights;
    fw_part_names parts;
    fw_output output;
    bool is_rig; /* both heads must have a face, and eyeballs turn in the eyeLook shapes */
} fw_transfer_request;

extern const fw_field FW_TRANSFER_FIELDS[];
/* Its last rows, which say how shapes are cloned and written. */
extern const fw_field FW_CLONING_FIELDS[];

/* The edit has a new shape for each expression, and borrows only `mesh`. */
bool fw_op_transfer(fw_op *op, const fw_transfer_request *request, fw_edit *edit);

/* Has the last word on a cloned shape, ahead of the request's groups and weights. It is called from any thread. */
typedef struct fw_retouch {
    bool (*apply)(fw_context *ctx, const void *self, const char *shape, fw_vec3 *deltas,
                  fw_transfer_findings *findings);
    const void *self;
} fw_retouch;

typedef struct fw_transfer_job {
    fw_transfer_request request; /* with its shapes listed */
    fw_pairing pairing;
    fw_retouch retouch; /* may be zero */
} fw_transfer_job;

/* The same in two steps. The first pairs the heads, and a caller may then change the job. */
bool fw_op_begin_transfer(fw_op *op, const fw_transfer_request *request, fw_transfer_job *job);
bool fw_op_finish_transfer(fw_op *op, const fw_transfer_job *job, fw_edit *edit);

#endif
