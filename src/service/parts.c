#include "service/parts.h"

#include <ctype.h>
#include <strings.h>

#include "base/number.h"

#define MAX_FILE_NAME 255

fw_bytes fw_part_text(const fw_part *part, fw_text_peek *room) {
    return fw_trim(fw_skip_byte_order_mark(fw_peek_at_text(part->content, room)));
}

bool fw_is_part_reference(const fw_json *value) {
    return cJSON_IsString(value->node) && value->node->valuestring[0] == '@';
}

/* A lone word, or words that end in an extension, which no file that is read here consists of. */
static bool is_file_name(fw_bytes text) {
    double number = 0;
    bool has_letter = false;
    bool has_space = false;
    bool has_extension = false;
    if (text.size > MAX_FILE_NAME || fw_parse_whole_double(text, &number))
        return false;
    for (size_t i = 0; i < text.size; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || strchr(",;\"{[<", c))
            return false;
        has_letter |= isalpha(c) != 0;
        has_space |= c == ' ';
        has_extension = c != ' ' && (has_extension || (isalpha(c) && i > 0 && text.data[i - 1] == '.'));
    }
    return has_letter && (!has_space || has_extension);
}

/* Without the @, curl sends a file's name in place of the file. */
static bool check_has_content(fw_context *ctx, const fw_part *part) {
    int size = (int)part->content.size;
    return part->filename || !is_file_name(part->content) ||
           fw_fail(
               ctx, FW_ERROR_UNKNOWN_FORMAT,
               "part %s: \"%.*s\" is neither a file's content nor a stored id; curl sends a file with -F %.*s=@%.*s",
               part->name, FW_EXCERPT(part->content), (int)strcspn(part->name, "["), part->name, size,
               part->content.data);
}

const fw_part *fw_referenced_part(fw_call *call, const fw_json *value) {
    const char *name = value->node->valuestring + 1;
    /* A request can have one large part read again for each of its references. */
    if (!fw_check_running(call->ctx))
        return NULL;
    const fw_part *parts = call->request->parts;
    for (size_t i = 0; i < call->request->part_count; i++) {
        if (strcmp(parts[i].name, name) == 0) {
            call->part_is_used[i] = true;
            return check_has_content(call->ctx, &parts[i]) ? &parts[i] : NULL;
        }
    }
    char others[200] = "";
    for (size_t i = 0; i < call->request->part_count; i++)
        if (!parts[i].is_text && strcmp(parts[i].name, FW_REQUEST_PART) != 0)
            fw_list_append(others, sizeof others, parts[i].name);
    fw_set_error(call->ctx, FW_ERROR_INVALID_FIELD,
                 "%s refers to a part \"%.80s\", which the request does not have; %s%s", fw_json_path_of(value).text,
                 name, others[0] ? "its parts are " : "send files in a multipart form", others);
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

/* A character's folder of textures has some, such as gloss maps, that no result takes. One that is missed is warned of.
 */
static bool is_texture(const fw_part *part) {
    static const char *const SUFFIXES[] = {".png",  ".jpg", ".jpeg", ".tga",  ".tif",
                                           ".tiff", ".bmp", ".dds",  ".webp", ".ktx2"};
    const char *suffix = part->filename ? strrchr(part->filename, '.') : NULL;
    for (size_t i = 0; suffix && i < FW_LENGTH(SUFFIXES); i++)
        if (strcasecmp(suffix, SUFFIXES[i]) == 0)
            return true;
    return false;
}

static const fw_part *first_unused_part(const fw_call *call) {
    for (size_t i = 0; i < call->request->part_count; i++)
        if (!call->part_is_used[i] && !is_texture(&call->request->parts[i]))
            return &call->request->parts[i];
    return NULL;
}

bool fw_end_decoding(fw_call *call) {
    const fw_part *unused = first_unused_part(call);
    if (!unused)
        return true;
    char fields[280] = "";
    for (const fw_field *field = call->accepted.rows; field->name; field++)
        fw_list_append(fields, sizeof fields, field->name);
    return fw_fail(call->ctx, FW_ERROR_UNKNOWN_FIELD,
                   "the part \"%.60s\" is not a field, and nothing refers to it as \"@%.60s\"; the fields are %s",
                   unused->name, unused->name, fields);
}

void fw_explain_missing_field(fw_call *call) {
    const fw_part *unused = first_unused_part(call);
    if (unused && call->ctx->error.code == FW_ERROR_MISSING_FIELD)
        fw_set_error(call->ctx, FW_ERROR_MISSING_FIELD, "%s (the part \"%.80s\" is not a field)",
                     call->ctx->error.detail, unused->name);
}
