/* What a transfer's user should look at twice. */
#ifndef FW_SERVICE_TRANSFER_REPORT_H
#define FW_SERVICE_TRANSFER_REPORT_H

#include "service/location_field.h"
#include "transfer/transfer.h"

typedef struct fw_shape_verdict {
    fw_transfer_findings findings;
    size_t flipped_triangles;
    uint32_t folded; /* a vertex where the clone folds far more than its source does, or FW_NONE */
} fw_shape_verdict;

void fw_report_fit(fw_call *call, const fw_correspondence *map, const fw_location_list *landmarks);
void fw_report_shapes(fw_call *call, const fw_shape *shapes, const fw_shape_verdict *verdicts, size_t count);

#endif
