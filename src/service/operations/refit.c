#include "ops/refit.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool run(fw_call *call) {
    fw_refit_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && fw_end_decoding(call) && fw_op_refit(&call->op, &request, &edit) &&
           fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_REFIT = {FW_REFIT_FIELDS, run,
                               .summary = "Carry hair, brows, teeth or clothes from one shape of a mesh to another",
                               .example = "beard.obj --before head.obj --after jaw_open.obj -o beard_open.obj"};
