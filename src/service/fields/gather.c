#include "service/fields/gather.h"

#include <stdio.h>

#include "base/number.h"
#include "service/parts.h"

#define MAX_TEXT_FIELD 4096

void fw_list_accepted_fields(const fw_operation *operation, fw_field_list *list) {
    const fw_field with_common[] = {{FW_ROWS(operation->fields)}, {FW_ROWS(FW_COMMON_FIELDS)}, {0}};
    fw_list_fields(operation->never_warns ? operation->fields : with_common, list);
}

static cJSON *check_made(fw_call *call, cJSON *node) {
    if (!node)
        fw_set_memory_error(call->ctx, sizeof *node);
    return node;
}

static cJSON *make_string(fw_call *call, const fw_part *part) {
    fw_bytes text = part->content;
    if (!fw_decode_text(call->ctx, call->arena, &text))
        return NULL;
    text = fw_trim(fw_skip_byte_order_mark(text));
    if (text.size > MAX_TEXT_FIELD) {
        fw_set_error(call->ctx, FW_ERROR_INVALID_FIELD, "%s is longer than %d bytes", part->name, MAX_TEXT_FIELD);
        return NULL;
    }
    const char *copy = fw_copy_name(call->ctx, call->arena, text);
    return copy ? check_made(call, cJSON_CreateString(copy)) : NULL;
}

static cJSON *make_reference(fw_call *call, const fw_part *part) {
    char reference[64];
    snprintf(reference, sizeof reference, "@%s", part->name);
    return check_made(call, cJSON_CreateString(reference));
}

/* The value that a part gives its field. What is not a number is left a string, for the field's own message. */
static cJSON *make_value(fw_call *call, const fw_field *field, const fw_part *part) {
    fw_text_peek room;
    fw_bytes text = fw_part_text(part, &room);
    double number = 0;
    fw_digest id;
    if (fw_field_takes_number(field) && fw_parse_whole_double(text, &number))
        return check_made(call, cJSON_CreateNumber(number));
    if (fw_field_is_typed(field))
        return make_string(call, part);
    if (field->kind == FW_FIELD_MESH && fw_digest_parse(text, &id))
        return make_string(call, part);
    bool is_typed = part->is_text || (fw_field_takes_words(field) && !part->filename);
    return is_typed && !fw_json_is_container(text) ? make_string(call, part) : make_reference(call, part);
}

/* At any depth, as in {"file": "@landmarks"}. */
static bool refers_to_part(const cJSON *value, const char *name) {
    const char *text = cJSON_GetStringValue(value);
    for (const cJSON *child = value ? value->child : NULL; child; child = child->next)
        if (refers_to_part(child, name))
            return true;
    return text && text[0] == '@' && strcmp(text + 1, name) == 0;
}

static bool add_field(fw_call *call, cJSON *root, const fw_field *field, const fw_part *part) {
    const cJSON *given = cJSON_GetObjectItemCaseSensitive(root, field->name);
    if (refers_to_part(given, field->name))
        return true;
    /* Serializers write null for what is not set. */
    if (cJSON_IsNull(given))
        cJSON_DeleteItemFromObjectCaseSensitive(root, field->name);
    else if (given)
        return fw_fail(call->ctx, FW_ERROR_DUPLICATE_FIELD, "%s is given twice", field->name);
    cJSON *value = make_value(call, field, part);
    return value && cJSON_AddItemToObjectCS(root, field->name, value);
}

/* An array is the whole list. */
static bool is_list_item(const fw_field *field, const fw_part *part) {
    fw_text_peek room;
    return strcmp(part->name, field->name) == 0 && !fw_starts_with(fw_part_text(part, &room), "[");
}

/* A mesh becomes {"mesh": mesh}. An object that was typed, and says which mesh or shape it means, stands as it is. */
static cJSON *make_list_item(fw_call *call, const fw_part *part) {
    if (!part->filename && fw_json_is_container(part->content)) {
        const cJSON *typed = fw_json_parse(call->ctx, call->arena, part->content);
        if (!typed) {
            fw_prefix_error(call->ctx, "part %s", part->name);
            return NULL;
        }
        if (cJSON_HasObjectItem(typed, "mesh") || cJSON_HasObjectItem(typed, "shape"))
            return check_made(call, cJSON_CreateObjectReference(typed->child));
    }
    cJSON *item = check_made(call, cJSON_CreateObject());
    cJSON *mesh = item ? make_value(call, &(fw_field){.name = "mesh", .kind = FW_FIELD_MESH}, part) : NULL;
    if (cJSON_AddItemToObjectCS(item, "mesh", mesh))
        return item;
    cJSON_Delete(item);
    return NULL;
}

/* Several names, each in a part of its own. One alone is the field's value as it stands. */
static bool has_many_words(const fw_call *call, const fw_field *field) {
    size_t count = 0;
    for (size_t i = 0; fw_field_takes_words(field) && i < call->request->part_count; i++) {
        const fw_part *part = &call->request->parts[i];
        if (strcmp(part->name, field->name) != 0)
            continue;
        if (part->filename || fw_json_is_container(part->content))
            return false;
        count++;
    }
    return count > 1;
}

/* Renames the field's parts "field[0]", "field[1]" and so on, so that each can be referred to. */
static bool gather_list(fw_call *call, cJSON *root, const fw_field *field, fw_part *parts) {
    cJSON *list = NULL;
    size_t count = 0;
    for (size_t i = 0; i < call->request->part_count; i++) {
        if (!is_list_item(field, &parts[i]))
            continue;
        if (!list) {
            const cJSON *given = cJSON_GetObjectItemCaseSensitive(root, field->name);
            bool is_cited = refers_to_part(given, field->name);
            if (is_cited && !cJSON_IsString(given))
                return true;
            if (given && !cJSON_IsNull(given) && !is_cited)
                return fw_fail(call->ctx, FW_ERROR_DUPLICATE_FIELD, "%s is given twice", field->name);
            cJSON_DeleteItemFromObjectCaseSensitive(root, field->name);
            list = check_made(call, cJSON_AddArrayToObject(root, field->name));
        }
        char name[60];
        snprintf(name, sizeof name, "%s[%zu]", field->name, count++);
        parts[i].name = list ? fw_arena_copy(call->ctx, call->arena, fw_bytes_of(name)) : NULL;
        if (!parts[i].name || !cJSON_AddItemToArray(list, fw_field_repeats(field) ? make_list_item(call, &parts[i])
                                                                                  : make_string(call, &parts[i])))
            return false;
        call->part_is_used[i] = true;
    }
    return true;
}

/* The call goes on with a copy of the request, in which the items have their new names. */
static bool gather_lists(fw_call *call, cJSON *root, const fw_field *fields) {
    size_t count = call->request->part_count;
    fw_request *request = FW_NEW(call->ctx, call->arena, fw_request, 1);
    fw_part *parts = FW_NEW(call->ctx, call->arena, fw_part, count);
    if (!request || !parts)
        return false;
    for (size_t i = 0; i < count; i++)
        parts[i] = call->request->parts[i];
    *request = *call->request;
    request->parts = parts;
    call->request = request;
    for (; fields->name; fields++)
        if ((fw_field_repeats(fields) || has_many_words(call, fields)) && !gather_list(call, root, fields, parts))
            return false;
    return true;
}

static cJSON *parse_request_object(fw_call *call) {
    fw_part object = {.content = fw_bytes_of("{}")};
    for (size_t i = 0; i < call->request->part_count; i++) {
        const fw_part *part = &call->request->parts[i];
        if (strcmp(part->name, FW_REQUEST_PART) == 0 && !part->is_text) {
            object = *part;
            call->part_is_used[i] = true;
        }
    }
    cJSON *root = fw_json_parse(call->ctx, call->arena, object.content);
    if (!root && call->ctx->error.code == FW_ERROR_INVALID_JSON && !object.filename &&
        !fw_json_is_container(object.content))
        fw_set_error(call->ctx, FW_ERROR_INVALID_JSON,
                     "%s; a request is a JSON object, or a multipart form with files, as from curl -F name=@file",
                     call->ctx->error.detail);
    return root;
}

static bool check_names_differ(fw_call *call) {
    const fw_part *parts = call->request->parts;
    for (size_t i = 0; i < call->request->part_count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(parts[i].name, parts[j].name) == 0)
                return fw_fail(call->ctx, FW_ERROR_DUPLICATE_FIELD, "%.80s is given twice", parts[i].name);
    return true;
}

bool fw_gather_fields(fw_call *call) {
    const fw_field *fields = call->accepted.rows;
    size_t part_count = call->request->part_count;
    call->part_is_used = FW_NEW(call->ctx, call->arena, bool, part_count);
    call->mesh_of_part = FW_NEW(call->ctx, call->arena, const fw_input_mesh *, part_count);
    if (!call->part_is_used || !call->mesh_of_part)
        return false;
    cJSON *root = parse_request_object(call);
    call->fields = (fw_json){.node = root};
    if (!root ||
        !(cJSON_IsObject(root) || fw_json_expected(call->ctx, &call->fields, "an object that holds the fields")) ||
        !gather_lists(call, root, fields) || !check_names_differ(call))
        return false;
    for (size_t i = 0; i < part_count; i++) {
        const fw_part *part = &call->request->parts[i];
        const fw_field *field = fw_find_field(fields, part->name);
        call->part_is_used[i] |= field != NULL;
        if (!field && call->part_is_used[i])
            continue;
        /* An unknown parameter joins the object, to be refused there with the list of fields. */
        if (field ? !add_field(call, root, field, part)
                  : part->is_text && !check_made(call, cJSON_AddNullToObject(root, part->name)))
            return false;
    }
    const char *names[FW_MAX_FIELDS + 1] = {0};
    for (size_t i = 0; fields[i].name; i++)
        names[i] = fields[i].name;
    return fw_json_check_object(call->ctx, &call->fields, names);
}
