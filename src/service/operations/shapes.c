#include "ops/shapes.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/edit.h"

static bool run(fw_call *call) {
    fw_shapes_request request = {0};
    fw_edit edit;
    return fw_decode_request(call, &request) && fw_end_decoding(call) && fw_op_shapes(&call->op, &request, &edit) &&
           fw_reply_with_edit(call, &edit, &request.output);
}

const fw_operation FW_SHAPES = {FW_SHAPES_FIELDS, run,
                                .summary = "Add, keep, drop, mirror, split and rename shapes, or export them as OBJs",
                                .example = "head.obj --add smile.obj --add blink.obj --split blink -o head.glb"};
