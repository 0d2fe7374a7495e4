#include "facewarp/refit.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/refit.h"

static const fw_member MEMBERS[] = {FW_MEMBER(fw_refit_options, rigid), {0}};

fw_result *fw_model_refit(fw_session *session, const fw_model *model, const fw_model *before, const fw_model *after,
                          const fw_refit_options *options) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_refit_options chosen = fw_refit_defaults();
    fw_refit_request request = {0};
    fw_edit edit;
    bool ok = ctx && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_model(&call, model, "model", &request.mesh) &&
              fw_take_model(&call, before, "before", &request.before) &&
              (!after || fw_take_model(&call, after, "after", &request.after)) &&
              fw_take_expressions(&call, chosen.shapes, chosen.shape_count, request.before, &request.shapes) &&
              fw_take_options(&call, FW_REFIT_FIELDS, &request, &chosen, MEMBERS) &&
              fw_op_refit(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}
