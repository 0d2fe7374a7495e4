#include "formats/json/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistr.h>

#include "base/text.h"

/* What cJSON and malloc take for a value, and for a string beyond its characters. */
enum {
    BYTES_PER_VALUE = 80,
    BYTES_PER_STRING = 32,
    EXACT_DIGITS = 15
};

static bool fail_at(fw_context *ctx, fw_bytes text, const char *at, const char *what) {
    fw_bytes rest = fw_bytes_between(at, text.data + text.size);
    if (fw_trim(rest).size == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_JSON, "the JSON ends too early, on line %zu", fw_line_number(text, at));
    return fw_fail(ctx, FW_ERROR_INVALID_JSON, "the JSON %s on line %zu, near '%.*s'", what, fw_line_number(text, at),
                   (int)fw_min_size(fw_next_line(&rest).size, 24), at);
}

/* cJSON refuses it too, but points past it, so that the text seems to be cut off. */
static bool is_trailing_comma(fw_bytes text, size_t comma) {
    size_t next = comma + 1;
    while (next < text.size && fw_is_space(text.data[next]))
        next++;
    return next < text.size && (text.data[next] == '}' || text.data[next] == ']');
}

static bool starts_with_remark(fw_bytes text) {
    return fw_starts_with(text, "//") || fw_starts_with(text, "/*") || fw_starts_with(text, "```");
}

/* Finds what cJSON would let through or overflow its stack on, and how much memory it will take. */
static bool survey(fw_context *ctx, fw_bytes text, size_t *memory) {
    const char *invalid = (const char *)u8_check((const uint8_t *)text.data, text.size);
    if (invalid)
        return fail_at(ctx, text, invalid, "is not UTF-8");
    size_t depth = 0;
    bool in_string = false;
    *memory = BYTES_PER_VALUE;
    for (size_t i = 0; i < text.size; i++) {
        char c = text.data[i];
        if (!fw_check_running_at(ctx, i))
            return false;
        if (c == '\0' || (c == '\\' && fw_starts_with(fw_bytes_from(text, i), "\\u0000")))
            return fail_at(ctx, text, text.data + i, "has a NUL character");
        if (in_string) {
            in_string = c != '"';
            i += c == '\\';
            ++*memory;
        } else if (c == '"') {
            in_string = true;
            *memory += BYTES_PER_STRING;
        } else if (c == ',') {
            *memory += BYTES_PER_VALUE;
            if (is_trailing_comma(text, i))
                return fail_at(ctx, text, text.data + i, "has a comma with nothing after it");
        } else if (c == '[' || c == '{') {
            *memory += BYTES_PER_VALUE;
            if (!fw_check_limit(ctx, ++depth, "nested levels of JSON", ctx->limits.json_depth, "max-json-depth"))
                return false;
        } else if (c == ']' || c == '}') {
            depth -= depth > 0;
        } else if ((c == '/' || c == '`') && starts_with_remark(fw_bytes_from(text, i))) {
            return fail_at(ctx, text, text.data + i, c == '/' ? "has a comment" : "has a Markdown fence");
        }
    }
    return true;
}

/* cJSON can be stopped only by refusing it memory. Its hooks have no argument, so the thread's call is kept here. */
static _Thread_local struct {
    fw_context *ctx;
    size_t allocations;
} parsing;

static void *allocate_unless_stopped(size_t size) {
    return !parsing.ctx || fw_check_running_at(parsing.ctx, parsing.allocations++) ? malloc(size) : NULL;
}

void fw_json_allow_stopping(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_unless_stopped, free});
}

static void delete_tree(void *tree) {
    cJSON_Delete(tree);
}

static cJSON *parse(fw_context *ctx, fw_arena *arena, fw_bytes text, size_t exempt) {
    size_t memory = 0;
    text = fw_skip_byte_order_mark(text);
    if (!fw_check_limit(ctx, text.size - exempt, "bytes of JSON", ctx->limits.json_bytes, "max-json") ||
        !survey(ctx, text, &memory) || !fw_arena_account(ctx, arena, memory))
        return NULL;
    const char *end = text.data;
    parsing.ctx = ctx;
    cJSON *tree = cJSON_ParseWithLengthOpts(text.data, text.size, &end, false);
    parsing.ctx = NULL;
    if (!tree && !fw_check_running(ctx))
        return NULL;
    if (tree && !fw_arena_defer(ctx, arena, delete_tree, tree))
        return NULL;
    if (tree && fw_trim(fw_bytes_between(end, text.data + text.size)).size == 0)
        return tree;
    fail_at(ctx, text, end, tree ? "is followed by more text" : "is malformed");
    if (!tree && fw_contains(text, "{") && fw_contains(text, ":") && !fw_contains(text, "\""))
        fw_set_error(ctx, FW_ERROR_INVALID_JSON, "%s; names need double quotes, which a shell may have removed",
                     ctx->error.detail);
    return NULL;
}

cJSON *fw_json_parse(fw_context *ctx, fw_arena *arena, fw_bytes text) {
    FW_SCOPED_ARENA(scratch);
    return fw_decode_text(ctx, &scratch, &text) ? parse(ctx, arena, text, 0) : NULL;
}

/* Takes a string with its quotes, a number, or else one character off the front of text that is not empty. */
static fw_bytes next_token(fw_bytes *rest) {
    const char *text = rest->data;
    size_t size = 1;
    if (text[0] == '"') {
        while (size < rest->size && text[size] != '"')
            size += text[size] == '\\' ? 2 : 1;
        size = fw_min_size(size + 1, rest->size);
    } else if (text[0] == '-' || isdigit((uint8_t)text[0])) {
        while (size < rest->size && (isdigit((uint8_t)text[size]) || (text[size] && strchr("+-.eE", text[size]))))
            size++;
    }
    *rest = fw_bytes_from(*rest, size);
    return (fw_bytes){text, size};
}

/* The tree has its numbers in the order of the text. */
static bool keep_number_texts(fw_context *ctx, fw_arena *arena, cJSON *value, fw_bytes *rest) {
    for (cJSON *child = value->child; child; child = child->next)
        if (!keep_number_texts(ctx, arena, child, rest))
            return false;
    while (cJSON_IsNumber(value) && rest->size > 0) {
        fw_bytes token = next_token(rest);
        if (token.data[0] != '-' && !isdigit((uint8_t)token.data[0]))
            continue;
        if (isfinite(value->valuedouble) && (token.size <= EXACT_DIGITS || value->valuedouble == value->valueint))
            break;
        value->valuestring = fw_arena_copy(ctx, arena, token);
        if (!value->valuestring)
            return false;
        value->type |= cJSON_IsReference; /* so that cJSON leaves the text to the arena */
        break;
    }
    return true;
}

cJSON *fw_json_parse_document(fw_context *ctx, fw_arena *arena, fw_bytes text) {
    FW_SCOPED_ARENA(scratch);
    if (!fw_decode_text(ctx, &scratch, &text))
        return NULL;
    size_t exempt = 0;
    for (fw_bytes rest = text; text.size > ctx->limits.json_bytes && rest.size > 0;) {
        fw_bytes token = next_token(&rest);
        exempt += fw_starts_with(token, "\"data:") ? token.size - strlen("\"data:") : 0;
    }
    cJSON *tree = parse(ctx, arena, text, exempt);
    return tree && keep_number_texts(ctx, arena, tree, &text) ? tree : NULL;
}

int fw_json_first_key_among(fw_bytes text, const char *const *keys) {
    size_t depth = 0;
    for (fw_bytes rest = text; rest.size > 0;) {
        fw_bytes token = next_token(&rest);
        char c = token.data[0];
        if (c == '{' || c == '[')
            depth++;
        else if (c == '}' || c == ']')
            depth--;
        if (c != '"' || depth != 1 || token.size < 2)
            continue;
        int found = fw_find_word(keys, (fw_bytes){token.data + 1, token.size - 2});
        if (found >= 0 && fw_starts_with(fw_trim_start(rest), ":"))
            return found;
    }
    return -1;
}

fw_bytes fw_json_start(fw_bytes text) {
    text = fw_trim_start(fw_skip_byte_order_mark(text));
    for (; starts_with_remark(text); text = fw_trim_start(text))
        fw_next_line(&text);
    return text;
}

bool fw_json_is_container(fw_bytes text) {
    fw_text_peek room;
    text = fw_json_start(fw_peek_at_text(text, &room));
    return fw_starts_with(text, "{") || fw_starts_with(text, "[");
}

fw_json fw_json_member(const fw_json *object, const char *key) {
    const cJSON *node = cJSON_IsObject(object->node) ? cJSON_GetObjectItemCaseSensitive(object->node, key) : NULL;
    return (fw_json){cJSON_IsNull(node) ? NULL : node, object, key, 0};
}

size_t fw_json_length(const fw_json *array) {
    return cJSON_IsArray(array->node) ? (size_t)cJSON_GetArraySize(array->node) : 0;
}

fw_json_path fw_json_path_of(const fw_json *value) {
    fw_json_path path = value->parent ? fw_json_path_of(value->parent) : (fw_json_path){""};
    size_t used = strlen(path.text);
    if (value->key)
        snprintf(path.text + used, sizeof path.text - used, "%s%s", used ? "." : "", value->key);
    else if (value->parent)
        snprintf(path.text + used, sizeof path.text - used, "[%zu]", value->index);
    return path;
}

void fw_json_set_expected(fw_context *ctx, const fw_json *value, const char *what) {
    fw_json_path path = fw_json_path_of(value);
    const char *name = path.text[0] ? path.text : "the JSON";
    if (cJSON_IsString(value->node))
        fw_set_error(ctx, FW_ERROR_INVALID_FIELD, "%s must be %s, not the text \"%.40s\"", name, what,
                     value->node->valuestring);
    else if (value->node)
        fw_set_error(ctx, FW_ERROR_INVALID_FIELD, "%s must be %s", name, what);
    else
        fw_set_error(ctx, FW_ERROR_MISSING_FIELD, "%s is missing; it must be %s", name, what);
}

static void list_words(char *list, size_t size, const char *const *words) {
    for (; *words; words++)
        fw_list_append(list, size, *words);
}

bool fw_json_check_object(fw_context *ctx, const fw_json *value, const char *const *keys) {
    if (!cJSON_IsObject(value->node)) {
        char list[200] = "";
        char what[sizeof list + 40];
        list_words(list, sizeof list, keys);
        snprintf(what, sizeof what, "an object, whose fields are %s", list);
        return fw_json_expected(ctx, value, what);
    }
    uint64_t seen = 0;
    for (const cJSON *child = value->node->child; child; child = child->next) {
        fw_json member = {child, value, child->string, 0};
        size_t k = 0;
        while (keys[k] && strcmp(keys[k], child->string) != 0)
            k++;
        if (!keys[k]) {
            char list[320] = "";
            list_words(list, sizeof list, keys);
            return fw_fail(ctx, FW_ERROR_UNKNOWN_FIELD, "%s is not a field; the fields are %s",
                           fw_json_path_of(&member).text, list);
        }
        if (seen >> k & 1)
            return fw_fail(ctx, FW_ERROR_DUPLICATE_FIELD, "%s is given twice", fw_json_path_of(&member).text);
        seen |= UINT64_C(1) << k;
    }
    return true;
}

static bool is_between(const cJSON *node, double low, double high) {
    return cJSON_IsNumber(node) && node->valuedouble >= low && node->valuedouble <= high;
}

static bool is_whole(const cJSON *node) {
    return is_between(node, -FW_MAX_COORDINATE, FW_MAX_COORDINATE) && node->valuedouble == floor(node->valuedouble);
}

bool fw_json_number(fw_context *ctx, const fw_json *value, double low, double high, double *number) {
    if (is_between(value->node, low, high)) {
        *number = value->node->valuedouble;
        return true;
    }
    char what[80];
    snprintf(what, sizeof what, "a number from %g to %g", low, high);
    return fw_json_expected(ctx, value, what);
}

bool fw_json_integer(fw_context *ctx, const fw_json *value, size_t low, size_t high, size_t *integer) {
    if (is_whole(value->node) && is_between(value->node, (double)low, (double)high)) {
        *integer = (size_t)value->node->valuedouble;
        return true;
    }
    char what[80];
    snprintf(what, sizeof what, "a whole number from %zu to %zu", low, high);
    return fw_json_expected(ctx, value, what);
}

bool fw_json_numbers(fw_context *ctx, const fw_json *value, size_t count, double *numbers) {
    if (!cJSON_IsArray(value->node) || fw_json_length(value) != count) {
        char what[48];
        snprintf(what, sizeof what, "an array of %zu numbers", count);
        return fw_json_expected(ctx, value, what);
    }
    FW_JSON_EACH (item, value)
        if (!fw_json_number(ctx, &item, -FW_MAX_COORDINATE, FW_MAX_COORDINATE, &numbers[item.index]))
            return false;
    return true;
}

bool fw_json_point(fw_context *ctx, const fw_json *value, fw_vec3 *point) {
    return fw_json_numbers(ctx, value, 3, point->axis);
}

bool fw_json_string(fw_context *ctx, const fw_json *value, const char **string) {
    if (!cJSON_IsString(value->node))
        return fw_json_expected(ctx, value, "a string");
    *string = value->node->valuestring;
    return true;
}

bool fw_json_index(fw_context *ctx, const fw_json *value, size_t count, const char *things, uint32_t *index) {
    if (!is_whole(value->node))
        return fw_json_expected(ctx, value, "an index, which is a whole number");
    double number = value->node->valuedouble;
    if (number < 0 || number >= (double)count)
        return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "%s is %.0f, but there are %zu %s, numbered from 0",
                       fw_json_path_of(value).text, number, count, things);
    *index = (uint32_t)number;
    return true;
}

bool fw_json_points(fw_context *ctx, const fw_json *value, size_t count, fw_vec3 *points) {
    if (!cJSON_IsArray(value->node))
        return fw_json_expected(ctx, value, "an array of [x, y, z]");
    if (fw_json_length(value) != count)
        return fw_fail(ctx, FW_ERROR_COUNT_MISMATCH, "%s has %zu items, but %zu are needed",
                       fw_json_path_of(value).text, fw_json_length(value), count);
    FW_JSON_EACH (item, value)
        if (!fw_json_point(ctx, &item, &points[item.index]))
            return false;
    return true;
}

bool fw_json_get_number(fw_context *ctx, const fw_json *object, const char *key, double low, double high,
                        double *number) {
    fw_json member = fw_json_member(object, key);
    return !member.node || fw_json_number(ctx, &member, low, high, number);
}

bool fw_json_get_integer(fw_context *ctx, const fw_json *object, const char *key, size_t low, size_t high,
                         size_t *integer) {
    fw_json member = fw_json_member(object, key);
    return !member.node || fw_json_integer(ctx, &member, low, high, integer);
}

bool fw_json_get_string(fw_context *ctx, const fw_json *object, const char *key, const char **string) {
    fw_json member = fw_json_member(object, key);
    return !member.node || fw_json_string(ctx, &member, string);
}

bool fw_json_get_choice(fw_context *ctx, const fw_json *object, const char *key, const char *const *words,
                        int *choice) {
    fw_json member = fw_json_member(object, key);
    if (!member.node)
        return true;
    const char *word = cJSON_GetStringValue(member.node);
    int found = word ? fw_find_word(words, fw_bytes_of(word)) : -1;
    if (found >= 0) {
        *choice = found;
        return true;
    }
    char list[200] = "";
    list_words(list, sizeof list, words);
    return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "%s must be one of %s%s%.40s%s", fw_json_path_of(&member).text, list,
                   word ? ", not \"" : "", word ? word : "", word ? "\"" : "");
}
