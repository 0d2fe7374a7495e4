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

static bool cut_word(fw_call *call, const char *word, fw_name_pair *pair) {
    const char *sign = strchr(word, '=');
    *pair = (fw_name_pair){sign ? fw_arena_copy(call->ctx, call->arena, fw_bytes_between(word, sign)) : word,
                           sign ? sign + 1 : NULL};
    return pair->key;
}

bool fw_decode_name_pairs(fw_call *call, const fw_json *value, size_t limit, fw_name_pairs *pairs) {
    fw_context *ctx = call->ctx;
    fw_json given = *value;
    if (!fw_resolve_json(call, &given))
        return false;
    bool is_object = cJSON_IsObject(given.node);
    if (!is_object && !cJSON_IsString(given.node) && !cJSON_IsArray(given.node))
        return fw_json_expected(ctx, &given, "an object that pairs names");
    fw_names words = {is_object ? (size_t)cJSON_GetArraySize(given.node) : 0, NULL};
    if (!(is_object ? fw_check_limit(ctx, words.count, "pairs of names", limit, NULL)
                    : fw_decode_plain_names(call, &given, limit, &words)))
        return false;
    fw_name_pair *items = FW_NEW(ctx, call->arena, fw_name_pair, words.count);
    if (!items)
        return false;

    *pairs = (fw_name_pairs){words.count, items};
    for (size_t i = 0; !is_object && i < words.count; i++)
        if (!cut_word(call, words.items[i], &items[i]))
            return false;
    for (const cJSON *member = is_object ? given.node->child : NULL; member; member = member->next, items++) {
        items->key = member->string;
        items->value = cJSON_GetStringValue(member);
        if (!items->value)
            return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s must pair \"%.80s\" with a name",
                           fw_json_path_of(value).text, member->string);
    }
    return true;
}
