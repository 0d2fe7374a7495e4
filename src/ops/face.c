#include "ops/face.h"

#include "ops/pairing.h"

bool fw_op_find_face(fw_op *op, const fw_input_mesh *input, const fw_landmark_list *given, const fw_face_frame **face) {
    const fw_landmarks *found = fw_op_find_landmarks(op, input, given);
    *face = found ? &found->frame : NULL;
    if (!found && (op->ctx->error.code != FW_ERROR_NO_FACE || given->count > 0))
        return false;
    op->ctx->error = (fw_error){0};
    fw_note_count(&op->findings, "faces_found", found != NULL);
    return true;
}
