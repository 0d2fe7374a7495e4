/* What a transfer's user should look at twice. */
#ifndef FW_OPS_TRANSFER_FINDINGS_H
#define FW_OPS_TRANSFER_FINDINGS_H

#include "ops/inputs.h"
#include "ops/pairing.h"
#include "transfer/transfer.h"

typedef struct fw_shape_verdict {
    fw_transfer_findings findings;
    size_t flipped_triangles;
    bool is_left_out; /* of the result */
} fw_shape_verdict;

bool fw_review_fit(fw_op *op, const fw_correspondence *map, const fw_pairing *pairing);
bool fw_review_clones(fw_op *op, const fw_shape *shapes, const fw_shape_verdict *verdicts, size_t count);

#endif
