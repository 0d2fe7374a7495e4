#include "service/report.h"

#include "formats/json/writer.h"

/* Proxies commonly allow 4 KiB for all of a reply's headers. */
#define MAX_SUMMARY_SIZE 2000

/* Past `limit` bytes of output, warnings lose their details and then drop out. */
static void put_warnings_within(const fw_context *ctx, fw_buffer *out, size_t limit) {
    fw_json_open(out, "warnings", '[');
    for (const fw_warning *warning = ctx->warnings; warning < ctx->warnings + ctx->warning_count; warning++) {
        size_t before = out->size;
        const char *details[] = {warning->detail, ""};
        for (size_t i = 0; i < FW_LENGTH(details) && out->size == before; i++) {
            fw_json_open(out, NULL, '{');
            fw_json_put_string(out, "code", warning->code);
            fw_json_put_string(out, "detail", details[i]);
            fw_buffer_putc(out, '}');
            if (out->size > limit && !out->refused)
                out->size = before;
        }
    }
    fw_buffer_putc(out, ']');
}

void fw_put_warnings(const fw_context *ctx, fw_buffer *out) {
    put_warnings_within(ctx, out, SIZE_MAX);
}

static void put_report(const fw_call *call, fw_buffer *out, const char *key, size_t limit) {
    fw_json_open(out, key, '{');
    fw_json_put_raw(out, NULL, fw_buffer_bytes(&call->report));
    put_warnings_within(call->ctx, out, limit);
    fw_buffer_putc(out, '}');
}

void fw_put_report(const fw_call *call, fw_buffer *out) {
    put_report(call, out, "report", SIZE_MAX);
}

bool fw_summarize_report(fw_call *call) {
    put_report(call, &call->reply->summary, NULL, MAX_SUMMARY_SIZE);
    return fw_buffer_check(call->ctx, &call->report);
}
