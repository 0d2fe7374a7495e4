#include "ops/transfer.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool run(fw_call *call) {
    fw_transfer_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && fw_end_decoding(call) && fw_op_transfer(&call->op, &request, &edit) &&
           fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_TRANSFER = {
    FW_TRANSFER_FIELDS, run, .summary = "Clone expressions onto a head of another topology",
    .example = "other_head.obj --landmarks other_head.landmarks.json --source head.obj \\\n"
               "    --source_landmarks head.landmarks.json --shapes smile.obj --shapes blink.obj -o other_head.glb"};
