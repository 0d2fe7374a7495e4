#include "facewarp/transfer.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/transfer.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_transfer_options, landmarks),
    FW_MEMBER(fw_transfer_options, source_landmarks),
    FW_MEMBER(fw_transfer_options, adapt),
    FW_MEMBER(fw_transfer_options, weights),
    {0},
};

static bool take_expressions(fw_library_call *call, const fw_transfer_options *options, fw_transfer_request *request) {
    size_t count = options->shape_count;
    const fw_shape *shapes = fw_take_shapes(call, options->shapes, count, request->source->mesh);
    fw_expression *items = shapes ? FW_NEW(call->op.ctx, &call->held, fw_expression, count) : NULL;
    for (size_t i = 0; items && i < count; i++)
        items[i] = (fw_expression){shapes[i].name, request->source, &shapes[i]};
    request->shapes = (fw_expression_list){count, items};
    return items;
}

fw_result *fw_model_transfer(fw_session *session, const fw_model *model, const fw_model *source,
                             const fw_transfer_options *options) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_transfer_options chosen = fw_transfer_defaults();
    fw_transfer_request request = {0};
    fw_edit edit;
    bool ok = ctx && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_model(&call, model, "model", &request.mesh) &&
              fw_take_model(&call, source, "source", &request.source) &&
              fw_take_options(&call, FW_TRANSFER_FIELDS, &request, &chosen, MEMBERS) &&
              take_expressions(&call, &chosen, &request) && fw_op_transfer(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}
