#include "http/multipart.h"

#include <stdio.h>

#include "base/text.h"
#include "http/file_name.h"

enum {
    MAX_BOUNDARY = 200,
    MAX_PART_HEADERS = 8192
};

/* Takes the next `key=value` or `key="value"` off a header's parameters. As in browsers, a quoted value has no
 * escapes but \", so a Windows path keeps its backslashes. */
static fw_bytes next_parameter(fw_bytes *rest, fw_bytes *key) {
    fw_bytes after = *rest;
    fw_bytes value = fw_next_piece(&after, ';');
    *key = fw_trim(fw_next_piece(&value, '='));
    value = fw_trim(value);
    if (!fw_starts_with(value, "\"")) {
        *rest = after;
        return value;
    }
    const char *end = rest->data + rest->size;
    const char *quote = value.data + 1;
    while (quote < end && (*quote != '"' || (quote[-1] == '\\' && quote + 1 < end && quote[1] != ';')))
        quote++;
    *rest = fw_bytes_between(quote, end);
    fw_next_piece(rest, ';');
    return fw_bytes_between(value.data + 1, quote);
}

/* The data is NULL if there is no such parameter. */
static fw_bytes find_parameter(fw_bytes header, const char *name) {
    for (fw_next_piece(&header, ';'); header.size > 0;) {
        fw_bytes key;
        fw_bytes value = next_parameter(&header, &key);
        if (fw_equals_ignoring_case(key, name))
            return value;
    }
    return (fw_bytes){0};
}

bool fw_is_multipart(const char *content_type) {
    fw_bytes rest = fw_bytes_of(content_type ? content_type : "");
    return fw_equals_ignoring_case(fw_trim(fw_next_piece(&rest, ';')), "multipart/form-data");
}

static bool add_part(fw_context *ctx, fw_arena *arena, fw_bytes text, size_t number, fw_buffer *parts) {
    fw_bytes name = {0};
    fw_bytes filename = {0};
    fw_bytes extended_filename = {0};
    fw_bytes headers = {text.data, fw_min_size(text.size, MAX_PART_HEADERS)};
    for (fw_bytes line; (line = fw_next_line(&headers)).size > 0;) {
        fw_bytes field = fw_trim(fw_next_piece(&line, ':'));
        if (fw_equals_ignoring_case(field, "Content-Disposition")) {
            name = find_parameter(line, "name");
            filename = find_parameter(line, "filename");
            extended_filename = find_parameter(line, "filename*");
        } else if (fw_equals_ignoring_case(field, "Content-Transfer-Encoding") &&
                   fw_find_word((const char *const[]){"binary", "8bit", "7bit", NULL}, fw_trim(line)) < 0) {
            return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "part %zu has a Content-Transfer-Encoding; send plain bytes",
                           number);
        }
    }
    if (headers.size == 0 && text.size > MAX_PART_HEADERS)
        return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED, "the headers of part %zu are longer than the limit of %d bytes",
                       number, MAX_PART_HEADERS);
    if (name.size == 0)
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "part %zu has no Content-Disposition with a name", number);
    fw_bytes content = fw_bytes_between(headers.data, text.data + text.size);
    /* This is what a browser sends for a file input that was left empty. */
    if (filename.data && filename.size == 0 && content.size == 0)
        return true;
    fw_part part = {.name = fw_copy_name(ctx, arena, name), .content = content};
    if (filename.size > 0 || extended_filename.size > 0) {
        part.filename = fw_decode_file_name(ctx, arena, filename, extended_filename);
        part.sent_filename = fw_copy_name(ctx, arena, filename);
        if (!part.filename || !part.sent_filename)
            return false;
    }
    fw_buffer_append(parts, &part, sizeof part);
    return part.name;
}

/* A delimiter starts a line and is all that is on it. Returns its start, or NULL. */
static const char *find_delimiter(fw_bytes body, const char *from, const char *delimiter) {
    const char *end = body.data + body.size;
    size_t size = strlen(delimiter);
    for (const char *at; (at = memmem(from, (size_t)(end - from), delimiter, size));) {
        fw_bytes after = fw_bytes_between(at + size, end);
        while (fw_starts_with(after, " ") || fw_starts_with(after, "\t"))
            after = fw_bytes_from(after, 1);
        if ((at == body.data || at[-1] == '\n') &&
            (fw_starts_with(after, "--") || fw_starts_with(after, "\r\n") || fw_starts_with(after, "\n")))
            return at;
        fw_bytes rest = fw_bytes_between(at, end);
        fw_next_piece(&rest, '\n');
        from = rest.data;
    }
    return NULL;
}

bool fw_split_multipart(fw_context *ctx, fw_arena *arena, const char *content_type, fw_bytes body, fw_buffer *parts) {
    fw_bytes boundary = find_parameter(fw_bytes_of(content_type), "boundary");
    if (boundary.size == 0 || boundary.size > MAX_BOUNDARY)
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the multipart Content-Type needs a boundary of 1 to %d bytes",
                       MAX_BOUNDARY);
    char delimiter[MAX_BOUNDARY + 3];
    snprintf(delimiter, sizeof delimiter, "--%.*s", (int)boundary.size, boundary.data);
    const char *at = find_delimiter(body, body.data, delimiter);
    if (!at)
        return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the body does not have the boundary that Content-Type names");
    for (size_t number = 1;; number++) {
        fw_bytes rest = fw_bytes_between(at + strlen(delimiter), body.data + body.size);
        if (fw_starts_with(rest, "--"))
            return fw_buffer_check(ctx, parts);
        fw_next_line(&rest);
        bool has_crlf = rest.data[-1] == '\n' && rest.data[-2] == '\r';
        at = find_delimiter(body, rest.data, delimiter);
        if (!at)
            return fw_fail(ctx, FW_ERROR_INVALID_REQUEST, "the multipart body is cut off in part %zu", number);
        size_t size = (size_t)(at - rest.data);
        size -= fw_min_size(size, has_crlf && at[-2] == '\r' ? 2 : 1);
        if (!fw_check_limit(ctx, number, "parts", FW_MAX_PARTS, NULL) ||
            !add_part(ctx, arena, (fw_bytes){rest.data, size}, number, parts))
            return false;
    }
}
