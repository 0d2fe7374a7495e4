/* preview: a labelled contact sheet of a mesh's shapes, as a PNG. */
#ifndef FW_OPS_PREVIEW_H
#define FW_OPS_PREVIEW_H

#include "ops/existing.h"

typedef struct fw_preview_request {
    const fw_input_mesh *mesh;
    fw_names shapes; /* empty for all */
    size_t size;
    fw_landmark_list landmarks;
} fw_preview_request;

extern const fw_field FW_PREVIEW_FIELDS[];

bool fw_op_preview(fw_op *op, const fw_preview_request *request, fw_buffer *out);

/* The sheet of what another operation has just made: its new shapes, or else the mesh as it was moved. */
bool fw_preview_edit(fw_op *op, const fw_edit *edit, fw_existing existing, fw_buffer *out);

#endif
