#include "service/fields/names.h"

#include <stdio.h>

#include "service/parts.h"

bool fw_decode_plain_names(fw_call *call, const fw_json *value, size_t limit, fw_names *names) {
    fw_context *ctx = call->ctx;
    bool is_lone = cJSON_IsString(value->node);
    if (!is_lone && !cJSON_IsArray(value->node))
        return fw_json_expected(ctx, value, "a name or an array of names");
    size_t count = is_lone ? 1 : fw_json_length(value);
    char things[sizeof(fw_json_path) + 16];
    snprintf(things, sizeof things, "names in %s", fw_json_path_of(value).text);
    const char **items =
        fw_check_limit(ctx, count, things, limit, NULL) ? FW_NEW(ctx, call->arena, const char *, count) : NULL;
    if (!items)
        return false;

    *names = (fw_names){count, items};
    FW_JSON_EACH (name, value)
        if (!fw_json_string(ctx, &name, &items[name.index]))
            return false;
    return !is_lone || fw_json_string(ctx, value, items);
}

bool fw_decode_names(fw_call *call, const fw_json *value, size_t limit, fw_names *names) {
    fw_json list = *value;
    return fw_resolve_json(call, &list) && fw_decode_plain_names(call, &list, limit, names);
}
