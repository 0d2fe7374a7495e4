#include "formats/json/writer.h"

#include <assert.h>
#include <unistr.h>

enum {
    ROWS_PER_TASK = 2048
};

static void put_quoted(fw_buffer *out, const char *text) {
    fw_buffer_putc(out, '"');
    for (fw_bytes rest = fw_bytes_of(text); rest.size > 0;) {
        ucs4_t c;
        rest = fw_bytes_from(rest, (size_t)u8_mbtouc(&c, (const uint8_t *)rest.data, rest.size));
        if (c == '"' || c == '\\')
            fw_buffer_putc(out, '\\');
        if (c >= ' ' && c <= '~')
            fw_buffer_putc(out, (char)c);
        else if (c < 0x10000)
            fw_buffer_printf(out, "\\u%04x", c);
        else
            fw_buffer_printf(out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
    }
    fw_buffer_putc(out, '"');
}

static void put_key(fw_buffer *out, const char *key) {
    if (out->size > 0 && !strchr("{[:,", out->data[out->size - 1]))
        fw_buffer_putc(out, ',');
    if (key) {
        put_quoted(out, key);
        fw_buffer_putc(out, ':');
    }
}

void fw_json_open(fw_buffer *out, const char *key, char bracket) {
    put_key(out, key);
    fw_buffer_putc(out, bracket);
}

void fw_json_put_string(fw_buffer *out, const char *key, const char *text) {
    put_key(out, key);
    put_quoted(out, text);
}

void fw_json_put_number(fw_buffer *out, const char *key, double value) {
    put_key(out, key);
    if (isfinite(value))
        fw_buffer_put_doubles(out, &value, 1, ',', FW_EXACT_STYLE);
    else
        fw_buffer_puts(out, "null");
}

void fw_json_put_count(fw_buffer *out, const char *key, size_t value) {
    put_key(out, key);
    fw_buffer_put_unsigned(out, value);
}

void fw_json_put_numbers(fw_buffer *out, const char *key, const double *values, size_t count, fw_number_style style) {
    fw_json_open(out, key, '[');
    fw_buffer_put_doubles(out, values, count, ',', style);
    fw_buffer_putc(out, ']');
}

void fw_json_put_raw(fw_buffer *out, const char *key, fw_bytes json) {
    if (json.size == 0)
        return;
    put_key(out, key);
    fw_buffer_append(out, json.data, json.size);
}

void fw_json_put_tree(fw_buffer *out, const char *key, const cJSON *value) {
    bool is_object = cJSON_IsObject(value);
    if (is_object || cJSON_IsArray(value)) {
        fw_json_open(out, key, is_object ? '{' : '[');
        for (const cJSON *child = value->child; child; child = child->next)
            fw_json_put_tree(out, is_object ? child->string : NULL, child);
        fw_buffer_putc(out, is_object ? '}' : ']');
    } else if (cJSON_IsString(value)) {
        fw_json_put_string(out, key, value->valuestring);
    } else if (!cJSON_IsNumber(value)) {
        fw_json_put_raw(out, key, fw_bytes_of(cJSON_IsNull(value) ? "null" : cJSON_IsTrue(value) ? "true" : "false"));
    } else if (value->valuestring) {
        fw_json_put_raw(out, key, fw_bytes_of(value->valuestring));
    } else if (value->valueint >= 0 && value->valuedouble == value->valueint) {
        fw_json_put_count(out, key, (size_t)value->valueint);
    } else {
        fw_json_put_number(out, key, value->valuedouble);
    }
}

void fw_json_merge(fw_buffer *out, fw_bytes object) {
    if (out->refused)
        return;
    char *closing_brace = out->data + out->size - 1;
    assert(*closing_brace == '}' && object.size >= 2 && object.data[0] == '{');
    fw_buffer_commit(out, closing_brace);
    fw_json_put_raw(out, NULL, (fw_bytes){object.data + 1, object.size - 2});
    fw_buffer_putc(out, '}');
}

typedef struct rows {
    const double *values;
    size_t width;
    fw_number_style style;
} rows;

static void write_rows(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const rows *self = argument;
    for (size_t row = begin; row < end; row++) {
        if (row > 0)
            fw_buffer_putc(piece, ',');
        if (self->width > 1)
            fw_buffer_putc(piece, '[');
        fw_buffer_put_doubles(piece, self->values + row * self->width, self->width, ',', self->style);
        if (self->width > 1)
            fw_buffer_putc(piece, ']');
    }
}

bool fw_json_put_rows(fw_context *ctx, fw_buffer *out, const char *key, const double *values, size_t count,
                      size_t width, fw_number_style style) {
    fw_json_open(out, key, '[');
    bool ok = fw_buffer_append_ranges(ctx, out, count, ROWS_PER_TASK, write_rows, &(rows){values, width, style});
    fw_buffer_putc(out, ']');
    return ok;
}
