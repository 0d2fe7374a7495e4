#include "facewarp/shapes.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/shapes.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_shapes_options, keep),     FW_MEMBER(fw_shapes_options, drop),
    FW_MEMBER(fw_shapes_options, mirror),   FW_MEMBER(fw_shapes_options, split),
    FW_MEMBER(fw_shapes_options, rename),   FW_MEMBER(fw_shapes_options, landmarks),
    FW_MEMBER(fw_shapes_options, existing), {0},
};

fw_result *fw_model_shapes(fw_session *session, const fw_model *model, const fw_shapes_options *options) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_shapes_options chosen = fw_shapes_defaults();
    fw_shapes_request request = {0};
    fw_edit edit;
    bool ok = ctx && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_model(&call, model, "model", &request.mesh) &&
              fw_take_options(&call, FW_SHAPES_FIELDS, &request, &chosen, MEMBERS) &&
              fw_take_expressions(&call, chosen.add, chosen.add_count, request.mesh, &request.add) &&
              fw_op_shapes(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}
