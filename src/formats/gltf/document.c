#include "formats/gltf/document.h"

#define UNPACKED_BYTES_PER_VERTEX 256

bool fw_gltf_list_of(fw_context *ctx, fw_arena *arena, const fw_json *object, const char *key, fw_gltf_list *list) {
    fw_json member = fw_json_member(object, key);
    if (member.node && !cJSON_IsArray(member.node))
        return fw_json_expected(ctx, &member, "an array");
    size_t count = fw_json_length(&member);
    fw_json *items = FW_NEW(ctx, arena, fw_json, count + 1);
    if (!items)
        return false;
    items[count] = member;
    FW_JSON_EACH (item, &items[count]) {
        if (!cJSON_IsObject(item.node))
            return fw_json_expected(ctx, &item, "an object");
        items[item.index] = item;
    }
    *list = (fw_gltf_list){count, items};
    return true;
}

cJSON *fw_gltf_find_name(const cJSON *array, const char *name) {
    for (cJSON *item = cJSON_IsArray(array) ? array->child : NULL; item; item = item->next)
        if (cJSON_IsString(item) && strcmp(item->valuestring, name) == 0)
            return item;
    return NULL;
}

char *fw_gltf_allocate_unpacked(fw_context *ctx, fw_arena *arena, fw_gltf_document *document, size_t size) {
    document->unpacked_size += 4 * fw_divide_up(size, 4);
    bool ok = fw_check_limit(ctx, document->unpacked_size, "bytes of unpacked data",
                             UNPACKED_BYTES_PER_VERTEX * ctx->limits.vertices, "max-vertices") &&
              fw_check_running(ctx);
    return ok ? FW_NEW(ctx, arena, char, size) : NULL;
}
