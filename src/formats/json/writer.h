/* Writes JSON straight into a buffer, since cJSON's printer is slow and does not round-trip numbers. The text is
 * pure ASCII, so it also fits in a header. Commas are added where needed. `key` is NULL for an array's item. */
#ifndef FW_FORMATS_JSON_WRITER_H
#define FW_FORMATS_JSON_WRITER_H

#include <cjson/cJSON.h>

#include "base/number.h"
#include "base/vec3.h"

/* `bracket` is '{' or '['; close with fw_buffer_putc. */
void fw_json_open(fw_buffer *out, const char *key, char bracket);

/* Bytes that are not UTF-8 become U+FFFD. */
void fw_json_put_string(fw_buffer *out, const char *key, const char *text);

/* Exact; null if it is not finite. */
void fw_json_put_number(fw_buffer *out, const char *key, double value);
void fw_json_put_count(fw_buffer *out, const char *key, size_t value);
void fw_json_put_numbers(fw_buffer *out, const char *key, const double *values, size_t count, fw_number_style style);

/* A number that has kept its text in `valuestring` is written as that. */
void fw_json_put_tree(fw_buffer *out, const char *key, const cJSON *value);

/* Adds text that is JSON already: a value, or with no key a run of members. Empty text adds nothing. */
void fw_json_put_raw(fw_buffer *out, const char *key, fw_bytes json);

/* Gives the object that `out` ends with the members of another object, after its own. */
void fw_json_merge(fw_buffer *out, fw_bytes object);

/* An array of `count` arrays of `width` numbers, or of bare numbers if the width is 1, written in parallel. */
bool fw_json_put_rows(fw_context *ctx, fw_buffer *out, const char *key, const double *values, size_t count,
                      size_t width, fw_number_style style);

#endif
