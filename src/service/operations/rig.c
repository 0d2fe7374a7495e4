#include "ops/rig.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool run(fw_call *call) {
    fw_rig_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && fw_end_decoding(call) && fw_op_rig(&call->op, &request, &edit) &&
           fw_reply_with_edit(call, &edit, &request.transfer.output);
}

const fw_operation FW_RIG = {FW_RIG_FIELDS, run,
                             .summary = "Give a character a whole face rig: 52 ARKit shapes and 15 visemes",
                             .example = "other_head.obj -o rigged.glb"};
