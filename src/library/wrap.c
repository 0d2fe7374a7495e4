#include "facewarp/wrap.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/wrap.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_wrap_options, landmarks),
    FW_MEMBER(fw_wrap_options, targets),
    FW_MEMBER(fw_wrap_options, align),
    FW_MEMBER(fw_wrap_options, stiffness),
    FW_MEMBER(fw_wrap_options, weights),
    FW_MEMBER(fw_wrap_options, as_shape),
    {0},
};

fw_result *fw_model_wrap(fw_session *session, const fw_model *model, const fw_model *reference,
                         const fw_wrap_options *options) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_wrap_options chosen = fw_wrap_defaults();
    fw_wrap_request request = {0};
    fw_edit edit;
    bool ok = ctx && fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              fw_take_model(&call, model, "model", &request.mesh) &&
              fw_take_model(&call, reference, "reference", &request.reference) &&
              fw_take_options(&call, FW_WRAP_FIELDS, &request, &chosen, MEMBERS);

    /* The result outlives the caller's text. */
    const char **name = &request.output.as_shape;
    ok = ok && (!*name || (*name = fw_arena_copy(ctx, &call.arena, fw_bytes_of(*name)))) &&
         fw_op_wrap(&call.op, &request, &edit);
    return ok ? fw_keep_result(&call, model, &edit) : NULL;
}
