#include "facewarp/preview.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/preview.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_sheet_options, shapes),
    {"size", offsetof(fw_sheet_options, picture_size)},
    FW_MEMBER(fw_sheet_options, landmarks),
    {0},
};

void *fw_model_preview(fw_session *session, const fw_model *model, const fw_sheet_options *options, size_t *size) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    if (!ctx)
        return NULL;
    FW_SCOPED_BUFFER(file, ctx);
    fw_sheet_options chosen = fw_sheet_defaults();
    fw_preview_request request = {0};
    bool ok = fw_argument_given(ctx, size, "size") && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_model(&call, model, "model", &request.mesh) &&
              fw_take_options(&call, FW_PREVIEW_FIELDS, &request, &chosen, MEMBERS) &&
              fw_op_preview(&call.op, &request, &file);
    return ok ? fw_hand_out_file(&call, &file, size) : NULL;
}

void *fw_result_preview(fw_session *session, const fw_result *result, size_t *size) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    if (!ctx || !fw_argument_given(ctx, result, "result") || !fw_argument_given(ctx, size, "size"))
        return NULL;
    FW_SCOPED_BUFFER(file, ctx);
    call.op.findings = result->findings;
    return fw_preview_edit(&call.op, &result->edit, result->existing, &file) ? fw_hand_out_file(&call, &file, size)
                                                                             : NULL;
}
