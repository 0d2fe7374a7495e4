#include "base/text.h"

#include <stdio.h>
#include <strings.h>
#include <uninorm.h>
#include <unistr.h>

fw_bytes fw_trim(fw_bytes text) {
    return fw_trim_end(fw_trim_start(text));
}

fw_bytes fw_trim_start(fw_bytes text) {
    while (text.size > 0 && fw_is_space(text.data[0]))
        text = fw_bytes_from(text, 1);
    return text;
}

fw_bytes fw_trim_end(fw_bytes text) {
    while (text.size > 0 && fw_is_space(text.data[text.size - 1]))
        text.size--;
    return text;
}

fw_bytes fw_skip_byte_order_mark(fw_bytes text) {
    return fw_starts_with(text, "\xef\xbb\xbf") ? fw_bytes_from(text, 3) : text;
}

bool fw_starts_with(fw_bytes text, const char *prefix) {
    size_t size = strlen(prefix);
    return text.size >= size && memcmp(text.data, prefix, size) == 0;
}

bool fw_contains(fw_bytes text, const char *word) {
    return memmem(text.data, text.size, word, strlen(word));
}

bool fw_equals_ignoring_case(fw_bytes text, const char *word) {
    return text.size == strlen(word) && strncasecmp(text.data, word, text.size) == 0;
}

fw_bytes fw_next_piece(fw_bytes *rest, char separator) {
    const char *found = memchr(rest->data, separator, rest->size);
    fw_bytes piece = found ? fw_bytes_between(rest->data, found) : *rest;
    *rest = fw_bytes_from(*rest, piece.size + (found != NULL));
    return piece;
}

fw_bytes fw_next_word(fw_bytes *rest) {
    const char *at = rest->data;
    const char *end = at + rest->size;
    while (at < end && fw_is_space(*at))
        at++;
    const char *first = at;
    while (at < end && !fw_is_space(*at))
        at++;
    *rest = fw_bytes_between(at, end);
    return fw_bytes_between(first, at);
}

fw_bytes fw_next_line(fw_bytes *rest) {
    fw_bytes line = {rest->data, 0};
    while (line.size < rest->size && line.data[line.size] != '\n' && line.data[line.size] != '\r')
        line.size++;
    *rest = fw_bytes_from(*rest, line.size);
    *rest = fw_bytes_from(*rest, fw_starts_with(*rest, "\r\n") ? 2 : rest->size > 0);
    return line;
}

size_t fw_line_number(fw_bytes text, const char *at) {
    size_t line = 1;
    for (const char *c = text.data; c < at; c++)
        line += *c == '\n' || (*c == '\r' && (c + 1 == text.data + text.size || c[1] != '\n'));
    return line;
}

static bool is_utf16(fw_bytes text) {
    return fw_starts_with(text, "\xff\xfe") || fw_starts_with(text, "\xfe\xff");
}

/* Converts the `count` units after the byte order mark. `units` has room for them, and `out` for three bytes each.
 * The result has no data if they are not text. Unlike iconv, libunistring loads no module that an image may lack. */
static fw_bytes convert_utf16(fw_bytes text, size_t count, uint16_t *units, char *out) {
    const uint8_t *bytes = (const uint8_t *)text.data + 2;
    size_t high = text.data[0] == '\xff';
    for (size_t i = 0; i < count; i++)
        units[i] = (uint16_t)(bytes[2 * i + high] << 8 | bytes[2 * i + 1 - high]);
    size_t size = 3 * count;
    const uint8_t *converted = u16_chr(units, count, 0) ? NULL : u16_to_u8(units, count, (uint8_t *)out, &size);
    return (fw_bytes){(const char *)converted, size};
}

bool fw_decode_text(fw_context *ctx, fw_arena *arena, fw_bytes *text) {
    if (!is_utf16(*text))
        return true;
    FW_SCOPED_ARENA(scratch);
    size_t count = text->size / 2 - 1;
    uint16_t *units = FW_NEW_UNSET(ctx, &scratch, uint16_t, count);
    char *out = units ? FW_NEW_UNSET(ctx, &scratch, char, 3 * count) : NULL;
    if (!out)
        return false;
    fw_bytes converted = convert_utf16(*text, count, units, out);
    if (!converted.data || text->size % 2 != 0)
        return fw_fail(ctx, FW_ERROR_UNKNOWN_FORMAT,
                       "the file begins as UTF-16 text does, but is UTF-32, damaged or binary; save it as UTF-8");
    *text = (fw_bytes){fw_arena_copy(ctx, arena, converted), converted.size};
    return text->data;
}

fw_bytes fw_peek_at_text(fw_bytes text, fw_text_peek *room) {
    if (!is_utf16(text))
        return text;
    uint16_t units[sizeof room->text / 3];
    fw_bytes start = convert_utf16(text, fw_min_size(text.size / 2 - 1, FW_LENGTH(units)), units, room->text);
    return start.data ? start : text;
}

char *fw_copy_name(fw_context *ctx, fw_arena *arena, fw_bytes name) {
    FW_SCOPED_BUFFER(copy, ctx);
    while (name.size > 0) {
        ucs4_t character;
        uint8_t encoded[4];
        name = fw_bytes_from(name, (size_t)u8_mbtouc(&character, (const uint8_t *)name.data, name.size));
        fw_buffer_append(&copy, encoded, (size_t)u8_uctomb(encoded, character < ' ' ? ' ' : character, 4));
    }
    return fw_buffer_keep(ctx, &copy, arena);
}

void fw_put_composed_name(fw_buffer *out, fw_bytes name) {
    uint8_t room[3 * 256]; /* NFC at most triples a text; a longer name stays as it is */
    size_t size = sizeof room;
    const uint8_t *text = (const uint8_t *)name.data;
    if (name.size <= sizeof room / 3 && u8_normalize(UNINORM_NFC, text, name.size, room, &size) == room)
        name = (fw_bytes){(const char *)room, size};
    fw_buffer_append(out, name.data, name.size);
}

int fw_find_word(const char *const *words, fw_bytes word) {
    for (int i = 0; words[i]; i++)
        if (fw_equals_ignoring_case(word, words[i]))
            return i;
    return -1;
}

void fw_list_append(char *list, size_t size, const char *item) {
    static const char MORE[] = "…";
    size_t used = strlen(list);
    size_t more = strlen(MORE);
    if (used >= more && strcmp(list + used - more, MORE) == 0)
        return;
    bool fits = used + strlen(item) + 2 * strlen(", ") + more < size;
    snprintf(list + used, size - used, "%s%s", used ? ", " : "", fits ? item : MORE);
}
