#include "cli/linked_files.h"

#include <limits.h>
#include <microhttpd.h>
#include <stdlib.h>

#include "base/text.h"
#include "service/parts.h"

enum {
    GLB_JSON_SIZE_OFFSET = 12,
    GLB_JSON_OFFSET = 20
};

const char *fw_path_beside(fw_inputs *inputs, const char *file, const char *name) {
    FW_SCOPED_BUFFER(path, inputs->ctx);
    if (file && name[0] != '/')
        fw_buffer_append(&path, file, (size_t)(basename(file) - file));
    fw_buffer_puts(&path, name);
    return fw_buffer_keep(inputs->ctx, &path, inputs->arena);
}

/* A name may be linked many times, but a request has room for only one content under it. */
static bool add_linked_file(fw_inputs *inputs, const char *name, const char *path) {
    size_t known = fw_inputs_find(inputs, name);
    const char *known_path = known < inputs->count ? inputs->paths[known] : NULL;
    if (known_path && strcmp(known_path, path) == 0)
        return true;
    fw_part part = {.name = fw_arena_copy(inputs->ctx, inputs->arena, fw_bytes_of(name)), .filename = basename(path)};
    if (!part.name || !fw_inputs_read(inputs, path, &part.content))
        return false;
    if (known == inputs->count)
        return fw_inputs_add_part(inputs, part, path);
    fw_bytes other = inputs->parts[known].content;
    return (other.size == part.content.size && memcmp(other.data, part.content.data, other.size) == 0) ||
           fw_fail(inputs->ctx, FW_ERROR_INVALID_FILE, "\"%s\" stands for both %s and %s; rename one of them", name,
                   known_path ? known_path : "a flag's value", path);
}

/* Elsewhere, as in a landmark's name, an @ is only text. */
static bool may_name_file(const fw_inputs *inputs, const char *key) {
    const fw_field *field = fw_find_field(inputs->fields, key);
    return field ? !fw_field_is_typed(field)
                 : fw_find_word(FW_WORDS("mesh", "neutral", "weights", "points", "file"), fw_bytes_of(key)) >= 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser has limited the depth. */
static bool add_references(fw_inputs *inputs, const cJSON *node, const char *json_path) {
    for (const cJSON *child = node->child; child; child = child->next)
        if (!add_references(inputs, child, json_path))
            return false;
    if (!node->string || !fw_is_part_reference(&(fw_json){.node = node}) || !may_name_file(inputs, node->string))
        return true;
    const char *name = node->valuestring + 1;
    if (fw_inputs_find(inputs, name) < inputs->flag_count)
        return true;
    const char *path = fw_path_beside(inputs, json_path, name);
    if (path && !fw_path_exists(path) && fw_path_exists(name))
        path = fw_path_beside(inputs, NULL, name);
    return path && add_linked_file(inputs, name, path);
}

static bool is_inside(const char *path, const char *folder) {
    char real_path[PATH_MAX];
    char real_folder[PATH_MAX];
    if (!realpath(path, real_path) || !realpath(folder, real_folder))
        return false;
    size_t size = strlen(real_folder);
    return strncmp(real_path, real_folder, size) == 0 && (size == 1 || real_path[size] == '/');
}

/* A downloaded mesh must not pull other files of the user's into the result. What is not found or is left out here,
 * the service names if it needs it. */
bool fw_inputs_add_side_file(fw_inputs *inputs, const char *origin, const char *name, const char *path) {
    const char *folder = fw_path_beside(inputs, origin, ".");
    if (!folder)
        return false;
    if (is_inside(path, folder))
        return add_linked_file(inputs, name, path);
    if (fw_path_exists(path))
        fw_warn(inputs->ctx, "outside_folder", "%s links to %s, which is outside its folder and is not read", origin,
                name);
    return true;
}

static bool add_side_files(fw_inputs *inputs, const cJSON *list, const char *gltf_path) {
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next) {
        char *uri = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "uri"));
        if (!uri || uri[0] == '/' || uri[strcspn(uri, ":/")] == ':')
            continue;
        MHD_http_unescape(uri);
        const char *path = fw_path_beside(inputs, gltf_path, uri);
        if (!path || !fw_inputs_add_side_file(inputs, gltf_path, uri, path))
            return false;
    }
    return true;
}

static fw_bytes json_text_of(fw_bytes file) {
    if (file.size < GLB_JSON_OFFSET || !fw_starts_with(file, "glTF"))
        return file;
    uint32_t size = 0;
    memcpy(&size, file.data + GLB_JSON_SIZE_OFFSET, sizeof size);
    return (fw_bytes){file.data + GLB_JSON_OFFSET, fw_min_size(size, file.size - GLB_JSON_OFFSET)};
}

static bool add_files_linked_from(fw_inputs *inputs, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const char *path = inputs->paths[index];
    fw_bytes text = fw_inputs_as_utf8(&scratch, json_text_of(inputs->parts[index].content));
    if (inputs->parts[index].is_text || !fw_json_is_container(text) ||
        !(fw_contains(text, "\"@") || fw_contains(text, "\"uri\"")))
        return true;
    const cJSON *root = fw_inputs_peek_at_json(inputs, &scratch, text);
    if (cJSON_HasObjectItem(root, "asset"))
        return !path || (add_side_files(inputs, cJSON_GetObjectItemCaseSensitive(root, "buffers"), path) &&
                         add_side_files(inputs, cJSON_GetObjectItemCaseSensitive(root, "images"), path));
    return !root || cJSON_HasObjectItem(root, "vertices") || add_references(inputs, root, path);
}

bool fw_inputs_add_linked_files(fw_inputs *inputs) {
    inputs->flag_count = inputs->count;
    for (size_t i = 0; i < inputs->count; i++)
        if (!add_files_linked_from(inputs, i))
            return false;
    return true;
}
