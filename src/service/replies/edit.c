#include "service/replies/edit.h"

#include "service/replies/report.h"

bool fw_reply_with_edit(fw_call *call, const fw_edit *edit, const fw_output *output) {
    fw_buffer *body = &call->reply->body;
    if (!fw_write_edit(&call->op, edit, output, body))
        return false;
    if (output->format.info == fw_format_info_of(FW_FORMAT_JSON)) {
        body->size--; /* reopens the object */
        fw_put_report(call, body);
        fw_buffer_puts(body, "}\n");
    }
    call->reply->media_type = output->format.info->media_type;
    fw_summarize_report(call);
    return true;
}
