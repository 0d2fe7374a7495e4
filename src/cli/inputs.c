#include "cli/inputs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/number.h"
#include "base/text.h"
#include "runtime/files.h"
#include "service/fields.h"
#include "service/parts.h"

enum {
    GLB_JSON_SIZE_OFFSET = 12,
    GLB_JSON_OFFSET = 20
};

bool fw_inputs_start(fw_inputs *inputs) {
    inputs->parts = FW_NEW(inputs->ctx, inputs->arena, fw_part, FW_MAX_INPUTS);
    inputs->paths = FW_NEW(inputs->ctx, inputs->arena, const char *, FW_MAX_INPUTS);
    return inputs->parts && inputs->paths;
}

static bool add_part(fw_inputs *inputs, fw_part part, const char *path) {
    if (!fw_check_limit(inputs->ctx, inputs->count + 1, "files and flags", FW_MAX_INPUTS, NULL))
        return false;
    inputs->parts[inputs->count] = part;
    inputs->paths[inputs->count++] = path;
    return true;
}

static size_t find_part(const fw_inputs *inputs, const char *name) {
    size_t index = 0;
    while (index < inputs->count && strcmp(inputs->parts[index].name, name) != 0)
        index++;
    return index;
}

/* Without a path, reads standard input. */
static bool read_input(fw_inputs *inputs, const char *path, fw_bytes *content) {
    FW_SCOPED_BUFFER(file, inputs->ctx);
    const char *name = path ? path : "standard input";
    size_t limit = inputs->max_file_size;
    if (!(path ? fw_read_file(AT_FDCWD, path, limit, &file) : fw_read_all(STDIN_FILENO, limit, &file)))
        return errno == EFBIG
                   ? fw_fail(inputs->ctx, FW_ERROR_LIMIT_EXCEEDED,
                             "%s is larger than the limit of %zu bytes, which is set by --max-body", name, limit)
                   : fw_fail(inputs->ctx, FW_ERROR_IO, "cannot read %s: %s", name, strerror(errno));
    content->size = file.size;
    content->data = fw_buffer_keep(inputs->ctx, &file, inputs->arena);
    return content->data;
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool fw_inputs_add_flag(fw_inputs *inputs, const fw_field *field, const char *value) {
    fw_part part = {.name = field->name, .content = fw_bytes_of(value)};
    double number = 0;
    part.is_text = field->kind == FW_FIELD_TEXT || field->kind == FW_FIELD_NUMBER ||
                   (field->kind == FW_FIELD_DATA && fw_parse_whole_double(part.content, &number));
    part.is_text |= field->kind == FW_FIELD_NAMES && !fw_json_is_container(part.content) && !exists(value) &&
                    strcmp(value, "-") != 0 && value[0] != '@';
    if (part.is_text || (fw_json_is_container(part.content) && !exists(value)))
        return add_part(inputs, part, NULL);
    if (strcmp(value, "-") == 0) {
        if (inputs->has_read_standard_input)
            return fw_fail(inputs->ctx, FW_ERROR_INVALID_REQUEST, "only one input can be \"-\", the standard input");
        inputs->has_read_standard_input = true;
        part.filename = "stdin";
        return read_input(inputs, NULL, &part.content) && add_part(inputs, part, NULL);
    }
    const char *path = value[0] == '@' && !exists(value) ? value + 1 : value; /* as for curl */
    part.filename = basename(path);
    return read_input(inputs, path, &part.content) && add_part(inputs, part, path);
}

/* The path of `name` in the folder of another file, or in the working directory if that is NULL. */
static const char *path_beside(fw_inputs *inputs, const char *file, const char *name) {
    FW_SCOPED_BUFFER(path, inputs->ctx);
    if (file && name[0] != '/')
        fw_buffer_append(&path, file, (size_t)(basename(file) - file));
    fw_buffer_puts(&path, name);
    return fw_buffer_keep(inputs->ctx, &path, inputs->arena);
}

/* A name may be linked many times, but a request has room for only one content under it. */
static bool add_linked_file(fw_inputs *inputs, const char *name, const char *path) {
    size_t known = find_part(inputs, name);
    const char *known_path = known < inputs->count ? inputs->paths[known] : NULL;
    if (known_path && strcmp(known_path, path) == 0)
        return true;
    fw_part part = {.name = fw_arena_copy(inputs->ctx, inputs->arena, fw_bytes_of(name)), .filename = basename(path)};
    if (!part.name || !read_input(inputs, path, &part.content))
        return false;
    if (known == inputs->count)
        return add_part(inputs, part, path);
    fw_bytes other = inputs->parts[known].content;
    return (other.size == part.content.size && memcmp(other.data, part.content.data, other.size) == 0) ||
           fw_fail(inputs->ctx, FW_ERROR_INVALID_FILE, "\"%s\" stands for both %s and %s; rename one of them", name,
                   known_path ? known_path : "a flag's value", path);
}

/* Elsewhere, as in a landmark's name, an @ is only text. */
static bool may_name_file(const fw_inputs *inputs, const char *key) {
    const fw_field *field = fw_find_field(inputs->fields, key);
    return field ? field->kind != FW_FIELD_TEXT && field->kind != FW_FIELD_NUMBER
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
    if (find_part(inputs, name) < inputs->flag_count)
        return true;
    const char *path = path_beside(inputs, json_path, name);
    if (path && !exists(path) && exists(name))
        path = path_beside(inputs, NULL, name);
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

/* A downloaded glTF must not pull other files of the user's into the result. What is not found or is left out here,
 * the service names if it needs it. */
static bool add_side_files(fw_inputs *inputs, const cJSON *list, const char *gltf_path) {
    const char *folder = path_beside(inputs, gltf_path, ".");
    for (const cJSON *item = list ? list->child : NULL; folder && item; item = item->next) {
        char *uri = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(item, "uri"));
        if (!uri || uri[0] == '/' || uri[strcspn(uri, ":/")] == ':')
            continue;
        MHD_http_unescape(uri);
        const char *path = path_beside(inputs, gltf_path, uri);
        if (!path)
            return false;
        if (is_inside(path, folder)) {
            if (!add_linked_file(inputs, uri, path))
                return false;
        } else if (exists(path)) {
            fw_warn(inputs->ctx, "outside_folder", "%s links to %s, which is outside its folder and is not read",
                    gltf_path, uri);
        }
    }
    return folder;
}

static bool contains(fw_bytes text, const char *word) {
    return memmem(text.data, text.size, word, strlen(word));
}

/* NULL for what is not JSON: it is for the service to say whether that is wrong. */
static const cJSON *peek_at_json(const fw_inputs *inputs, fw_arena *arena, fw_bytes text) {
    fw_context quiet;
    fw_context_init(&quiet);
    quiet.limits = inputs->ctx->limits;
    quiet.limits.json_bytes = inputs->max_file_size;
    return fw_json_parse(&quiet, arena, text);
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
    fw_bytes text = json_text_of(inputs->parts[index].content);
    if (inputs->parts[index].is_text || !fw_json_is_container(text) ||
        !(contains(text, "\"@") || contains(text, "\"uri\"")))
        return true;
    const cJSON *root = peek_at_json(inputs, &scratch, text);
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

bool fw_inputs_give_field(fw_inputs *inputs, const char *name) {
    FW_SCOPED_ARENA(scratch);
    size_t request = find_part(inputs, FW_REQUEST_PART);
    fw_json object = {0};
    if (request < inputs->count && contains(inputs->parts[request].content, name))
        object.node = peek_at_json(inputs, &scratch, inputs->parts[request].content);
    return find_part(inputs, name) < inputs->count || fw_json_member(&object, name).node;
}

fw_message fw_inputs_name_files(const fw_inputs *inputs, const char *detail) {
    fw_message message;
    snprintf(message.text, sizeof message.text, "%s", detail);
    for (size_t i = 0; i < inputs->count; i++) {
        const fw_part *part = &inputs->parts[i];
        size_t position = 0;
        for (size_t j = 0; j < i && j < inputs->flag_count; j++)
            position += strcmp(inputs->parts[j].name, part->name) == 0;
        char labels[2][256];
        snprintf(labels[0], sizeof labels[0], "part %s:", part->name);
        snprintf(labels[1], sizeof labels[1], "part %s[%zu]:", part->name, position);
        for (size_t k = 0; k < FW_LENGTH(labels); k++) {
            const char *found = strstr(detail, labels[k]);
            const char *file = inputs->paths[i] ? inputs->paths[i] : part->filename;
            if (found)
                snprintf(message.text, sizeof message.text, "%.*s%s%s:%s", (int)(found - detail), detail,
                         file ? "" : "--", file ? file : part->name, found + strlen(labels[k]));
        }
    }
    return message;
}
