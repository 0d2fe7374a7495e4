#include "ops/preview.h"

#include "service/fields/request.h"
#include "service/operations.h"
#include "service/parts.h"
#include "service/replies/report.h"

static bool run(fw_call *call) {
    fw_preview_request request = {0};
    if (!fw_decode_request(call, &request) || !fw_end_decoding(call) ||
        !fw_op_preview(&call->op, &request, &call->reply->body))
        return false;
    call->reply->media_type = "image/png";
    fw_summarize_report(call);
    return true;
}

const fw_operation FW_PREVIEW = {FW_PREVIEW_FIELDS, run,
                                 .summary = "Draw the neutral and each shape on a labelled sheet",
                                 .example = "head.obj -o sheet.png"};
