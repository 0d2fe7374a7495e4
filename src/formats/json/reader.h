/* Strict JSON on top of cJSON, with errors that name the field: "sources[1].weights must be …". */
#ifndef FW_FORMATS_JSON_READER_H
#define FW_FORMATS_JSON_READER_H

#include <cjson/cJSON.h>

#include "base/arena.h"
#include "base/vec3.h"

/* A value and the way to it. It points at its parent, which must outlive it. */
typedef struct fw_json {
    const cJSON *node; /* NULL if absent */
    const struct fw_json *parent;
    const char *key; /* NULL for an array's item, and for a root without a name */
    size_t index;
} fw_json;

/* Checks the limits and the encoding first. The arena owns the tree. */
cJSON *fw_json_parse(fw_context *ctx, fw_arena *arena, fw_bytes text);

/* Lets a long parse end with its call. It replaces cJSON's allocator for the whole process, so the library does not. */
void fw_json_allow_stopping(void);

/* For a file that is to be written back. Data URIs do not count against the limit on JSON, and a number that a double
 * may not hold keeps its text in `valuestring`. */
cJSON *fw_json_parse_document(fw_context *ctx, fw_arena *arena, fw_bytes text);

/* The position, in a NULL-terminated list, of the first of an object's own keys that is there; or -1. Does not parse.
 */
int fw_json_first_key_among(fw_bytes text, const char *const *keys);

/* True if the text begins as an object or an array does. */
bool fw_json_is_container(fw_bytes text);

/* The text from its first value on. Comments are passed over, so that the parser gets to name them as the fault. */
fw_bytes fw_json_start(fw_bytes text);

/* A member that is null counts as absent. */
fw_json fw_json_member(const fw_json *object, const char *key);

/* The number of an array's items, in linear time. */
size_t fw_json_length(const fw_json *array);

static inline const cJSON *fw_json_first_item(const fw_json *array) {
    return array->node && cJSON_IsArray(array->node) ? array->node->child : NULL;
}

#define FW_JSON_EACH(item, array)                                                                                      \
    for (fw_json item = {fw_json_first_item(array), (array), NULL, 0}; (item).node;                                    \
         (item).node = (item).node->next, (item).index++)

typedef struct fw_json_path {
    char text[160];
} fw_json_path;

fw_json_path fw_json_path_of(const fw_json *value);

/* Fails with "<path> must be <what>", or "<path> is missing; it must be <what>". */
void fw_json_set_expected(fw_context *ctx, const fw_json *value, const char *what);
#define fw_json_expected(ctx, value, what) fw_false((fw_json_set_expected(ctx, value, what), 0))

/* Fails unless the value is an object whose keys are all in a NULL-terminated list, each once. */
bool fw_json_check_object(fw_context *ctx, const fw_json *value, const char *const *keys);
#define FW_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* These read a value that must be there. */
bool fw_json_number(fw_context *ctx, const fw_json *value, double low, double high, double *number);
bool fw_json_integer(fw_context *ctx, const fw_json *value, size_t low, size_t high, size_t *integer);
bool fw_json_numbers(fw_context *ctx, const fw_json *value, size_t count, double *numbers);
bool fw_json_point(fw_context *ctx, const fw_json *value, fw_vec3 *point);
bool fw_json_string(fw_context *ctx, const fw_json *value, const char **string);
/* An index among `count` things, such as "vertices". */
bool fw_json_index(fw_context *ctx, const fw_json *value, size_t count, const char *things, uint32_t *index);
/* An array of `count` points. */
bool fw_json_points(fw_context *ctx, const fw_json *value, size_t count, fw_vec3 *points);

/* These read a member, and leave the result as it is if the member is absent. */
bool fw_json_get_number(fw_context *ctx, const fw_json *object, const char *key, double low, double high,
                        double *number);
bool fw_json_get_integer(fw_context *ctx, const fw_json *object, const char *key, size_t low, size_t high,
                         size_t *integer);
bool fw_json_get_string(fw_context *ctx, const fw_json *object, const char *key, const char **string);
/* The position of a word in a NULL-terminated list. */
bool fw_json_get_choice(fw_context *ctx, const fw_json *object, const char *key, const char *const *words, int *choice);

#endif
