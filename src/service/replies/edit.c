#include "service/replies/edit.h"

#include "formats/json/writer.h"
#include "ops/cost.h"
#include "ops/preview.h"
#include "service/replies/report.h"

/* The writer's own warnings belong in the report, so that can only be added once the mesh's object is complete. */
static bool add_report(const fw_call *call, fw_buffer *object) {
    FW_SCOPED_BUFFER(report, call->ctx);
    fw_buffer_putc(&report, '{');
    fw_put_report(call, &report);
    fw_buffer_putc(&report, '}');
    if (!fw_buffer_check(call->ctx, &report))
        return false;
    fw_json_merge(object, fw_buffer_bytes(&report));
    fw_buffer_putc(object, '\n');
    return true;
}

bool fw_reply_with_edit(fw_call *call, const fw_edit *edit, const fw_output *output) {
    fw_buffer *body = &call->reply->body;
    if (!fw_check_room_to_write(call->ctx, edit, output) || !fw_write_edit(&call->op, edit, output, body))
        return false;
    if (call->request->preview && !fw_preview_edit(&call->op, edit, output->existing, call->request->preview))
        return false;
    if (output->format.info == fw_format_info_of(FW_FORMAT_JSON) && !add_report(call, body))
        return false;
    call->reply->media_type = output->format.info->media_type;
    fw_summarize_report(call);
    return true;
}
