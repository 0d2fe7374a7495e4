#include "service/replies/report.h"

#include "formats/json/writer.h"

/* Proxies commonly allow 4 KiB for all of a reply's headers. */
#define MAX_SUMMARY_SIZE 2000
/* In a summary, one list may take this much, which leaves room for the warnings. */
#define MAX_SUMMARY_ITEMS 32
#define MAX_SUMMARY_LIST_SIZE 500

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

static void put_flaw(const fw_flaw *flaw, fw_buffer *out) {
    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "code", flaw->code);
    fw_json_put_string(out, "shape", flaw->shape);
    fw_json_put_count(out, "vertex", flaw->vertex);
    fw_buffer_putc(out, '}');
}

static void put_place(const fw_place *place, fw_buffer *out) {
    const fw_number_style exact = {.significant = 17};
    fw_json_open(out, NULL, '{');
    if (place->name)
        fw_json_put_string(out, "name", place->name);
    if (place->triangle == FW_NONE) {
        fw_json_put_numbers(out, "position", place->position.axis, 3, exact);
    } else {
        fw_json_put_count(out, "triangle", place->triangle);
        fw_json_put_numbers(out, "barycentric", place->barycentric, 3, exact);
    }
    fw_buffer_putc(out, '}');
}

static void put_list(const fw_finding *list, fw_buffer *out, bool is_summary) {
    fw_json_open(out, list->name, '[');
    size_t start = out->size;
    for (size_t i = 0; i < list->count; i++) {
        size_t before = out->size;
        if (list->kind == FW_FINDING_NAMES)
            fw_json_put_string(out, NULL, list->names[i]);
        else if (list->kind == FW_FINDING_FLAWS)
            put_flaw(&list->flaws[i], out);
        else if (list->kind == FW_FINDING_PLACES)
            put_place(&list->places[i], out);
        else
            fw_json_put_count(out, NULL, list->indices[i]);
        if (is_summary && !out->refused && (i == MAX_SUMMARY_ITEMS || out->size > start + MAX_SUMMARY_LIST_SIZE)) {
            out->size = before;
            break;
        }
    }
    fw_buffer_putc(out, ']');
}

static void put_finding(const fw_finding *finding, fw_buffer *out, bool is_summary) {
    switch (finding->kind) {
    case FW_FINDING_NUMBER:
        fw_json_put_number(out, finding->name, finding->number);
        break;
    case FW_FINDING_COUNT:
        fw_json_put_count(out, finding->name, finding->count);
        break;
    case FW_FINDING_TEXT:
        fw_json_put_string(out, finding->name, finding->text);
        break;
    case FW_FINDING_PLACES:
        /* Part of such a list would pair wrongly, and the whole is too long for a header. */
        if (!is_summary)
            put_list(finding, out, false);
        break;
    case FW_FINDING_FLAWS:
    case FW_FINDING_INDICES:
    case FW_FINDING_NAMES:
        put_list(finding, out, is_summary);
        break;
    }
}

static void put_findings(const fw_findings *findings, fw_buffer *out, bool is_summary) {
    const fw_finding *end = findings->items + findings->count;
    bool has_settings = false;
    for (const fw_finding *finding = findings->items; finding < end; finding++) {
        if (!finding->is_setting)
            continue;
        if (!has_settings)
            fw_json_open(out, "settings", '{');
        has_settings = true;
        put_finding(finding, out, is_summary);
    }
    if (has_settings)
        fw_buffer_putc(out, '}');
    for (const fw_finding *finding = findings->items; finding < end; finding++)
        if (!finding->is_setting)
            put_finding(finding, out, is_summary);
}

void fw_put_findings(const fw_findings *findings, fw_buffer *out) {
    put_findings(findings, out, false);
}

void fw_put_report(const fw_call *call, fw_buffer *out) {
    fw_json_open(out, "report", '{');
    put_findings(&call->op.findings, out, false);
    fw_put_warnings(call->ctx, out);
    fw_buffer_putc(out, '}');
}

void fw_summarize_report(fw_call *call) {
    fw_buffer *out = &call->reply->summary;
    fw_json_open(out, NULL, '{');
    put_findings(&call->op.findings, out, true);
    put_warnings_within(call->ctx, out, MAX_SUMMARY_SIZE);
    fw_buffer_putc(out, '}');
}
