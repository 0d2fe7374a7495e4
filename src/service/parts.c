#include "service/parts.h"

#include "base/text.h"

bool fw_is_part_reference(const fw_json *value) {
    return cJSON_IsString(value->node) && value->node->valuestring[0] == '@';
}

const fw_part *fw_referenced_part(fw_call *call, const fw_json *value) {
    const char *name = value->node->valuestring + 1;
    /* A request can have one large part read again for each of its references. */
    if (!fw_check_running(call->ctx))
        return NULL;
    for (size_t i = 0; i < call->request->part_count; i++) {
        if (strcmp(call->request->parts[i].name, name) == 0) {
            call->part_is_used[i] = true;
            return &call->request->parts[i];
        }
    }
    fw_set_error(call->ctx, FW_ERROR_INVALID_FIELD, "%s refers to a part \"%.80s\", which the request does not have",
                 fw_json_path_of(value).text, name);
    return NULL;
}

bool fw_referenced_file_stem(fw_call *call, const fw_json *value, const char **stem) {
    *stem = NULL;
    if (!fw_is_part_reference(value))
        return true;
    const fw_part *part = fw_referenced_part(call, value);
    if (!part || !part->filename || !part->filename[0])
        return part;
    const char *name = part->filename;
    for (const char *c = name; *c; c++)
        if (*c == '/' || *c == '\\')
            name = c + 1;
    const char *dot = strrchr(name, '.');
    *stem = fw_copy_name(call->ctx, call->arena, dot && dot > name ? fw_bytes_between(name, dot) : fw_bytes_of(name));
    return *stem;
}

bool fw_resolve_json(fw_call *call, fw_json *value) {
    if (!fw_is_part_reference(value))
        return true;
    const fw_part *part = fw_referenced_part(call, value);
    if (!part)
        return false;
    value->node = fw_json_parse(call->ctx, call->arena, part->content);
    return value->node || fw_fail_within(call->ctx, "part %s", part->name);
}

static const fw_part *first_unused_part(const fw_call *call) {
    for (size_t i = 0; i < call->request->part_count; i++)
        if (!call->part_is_used[i])
            return &call->request->parts[i];
    return NULL;
}

bool fw_end_decoding(fw_call *call) {
    const fw_part *unused = first_unused_part(call);
    fw_call_end_stage(call, "decode");
    return !unused || fw_fail(call->ctx, FW_ERROR_UNKNOWN_FIELD,
                              "the part \"%.80s\" is not a field, and nothing refers to it as \"@%.80s\"", unused->name,
                              unused->name);
}

void fw_explain_missing_field(fw_call *call) {
    const fw_part *unused = first_unused_part(call);
    if (unused && call->ctx->error.code == FW_ERROR_MISSING_FIELD)
        fw_set_error(call->ctx, FW_ERROR_MISSING_FIELD, "%s (the part \"%.80s\" is not a field)",
                     call->ctx->error.detail, unused->name);
}
