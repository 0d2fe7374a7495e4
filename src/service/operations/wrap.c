#include "ops/wrap.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool run(fw_call *call) {
    fw_wrap_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && fw_end_decoding(call) && fw_op_wrap(&call->op, &request, &edit) &&
           fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_WRAP = {FW_WRAP_FIELDS, run, .summary = "Lay a mesh onto the surface of another, such as a scan",
                              .example = "head.obj --reference other_head.obj -o wrapped.obj"};
