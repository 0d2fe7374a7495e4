#include "facewarp/transfer.h"

#include "facewarp/rig.h"
#include "library/arguments.h"
#include "library/request.h"
#include "ops/rig.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_transfer_options, landmarks), FW_MEMBER(fw_transfer_options, source_landmarks),
    FW_MEMBER(fw_transfer_options, adapt),     FW_MEMBER(fw_transfer_options, weights),
    FW_MEMBER(fw_transfer_options, rigid),     FW_MEMBER(fw_transfer_options, still),
    FW_MEMBER(fw_transfer_options, upper_jaw), FW_MEMBER(fw_transfer_options, lower_jaw),
    FW_MEMBER(fw_transfer_options, follow),    {0},
};

/* The source may be NULL for a rig. */
static bool take_transfer(fw_library_call *call, const fw_model *model, const fw_model *source,
                          const fw_transfer_options *options, fw_transfer_request *request) {
    fw_context *ctx = call->op.ctx;
    fw_transfer_options chosen = fw_transfer_defaults();
    if (!fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_take_model(call, model, "model", &request->mesh))
        return false;
    bool needs_source = source || !request->is_rig || chosen.shape_count > 0 || chosen.source_landmarks.count > 0;
    return (!needs_source || fw_take_model(call, source, "source", &request->source)) &&
           fw_take_options(call, FW_TRANSFER_FIELDS, request, &chosen, MEMBERS) &&
           (!needs_source ||
            fw_take_expressions(call, chosen.shapes, chosen.shape_count, request->source, &request->shapes));
}

fw_result *fw_model_transfer(fw_session *session, const fw_model *model, const fw_model *source,
                             const fw_transfer_options *options) {
    FW_SCOPED_CALL(call);
    fw_transfer_request request = {0};
    fw_edit edit;
    bool ok = fw_session_begin_call(session, &call) && take_transfer(&call, model, source, options, &request) &&
              fw_op_transfer(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}

fw_result *fw_model_rig(fw_session *session, const fw_model *model, const fw_rig_options *options) {
    static const fw_member RIG_MEMBERS[] = {FW_MEMBER(fw_rig_options, sets), FW_MEMBER(fw_rig_options, mouth), {0}};
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_rig_options chosen = fw_rig_defaults();
    fw_rig_request request = {.transfer.is_rig = true};
    fw_edit edit;
    bool ok = ctx && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_options(&call, FW_RIG_FIELDS, &request, &chosen, RIG_MEMBERS) &&
              take_transfer(&call, model, chosen.source, chosen.transfer, &request.transfer) &&
              fw_op_rig(&call.op, &request, &edit);
    fw_result *result = ok ? fw_keep_result(&call, model, &edit) : NULL;
    if (result)
        result->existing = FW_EXISTING_KEEP;
    return result;
}
