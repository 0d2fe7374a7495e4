#include "http/file_name.h"

#include <ctype.h>
#include <nettle/base64.h>
#include <stdlib.h>
#include <unistr.h>

#include "base/text.h"

/* Undoes escapes such as %20 or =20. False if a mark has no two hex digits after it. */
static bool put_unescaped(fw_buffer *out, fw_bytes text, char mark) {
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != mark) {
            fw_buffer_append(out, mark == '=' && text.data[i] == '_' ? " " : text.data + i, 1);
            continue;
        }
        if (text.size - i < 3 || !isxdigit((unsigned char)text.data[i + 1]) ||
            !isxdigit((unsigned char)text.data[i + 2]))
            return false;
        fw_buffer_putc(out, (char)strtol((char[]){text.data[i + 1], text.data[i + 2], '\0'}, NULL, 16));
        i += 2;
    }
    return true;
}

static bool put_base64(fw_buffer *out, fw_bytes text) {
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    size_t size = BASE64_DECODE_LENGTH(text.size);
    char *room = fw_buffer_reserve(out, size);
    if (!room || !base64_decode_update(&decoder, &size, (uint8_t *)room, text.size, text.data))
        return false;
    fw_buffer_commit(out, room + size);
    return true;
}

/* Appends text in one of the character sets that clients use for this, as UTF-8. */
static bool put_as_utf8(fw_buffer *out, fw_bytes charset, const fw_buffer *text) {
    out->refused = fw_max_size(out->refused, text->refused);
    if (!fw_equals_ignoring_case(charset, "iso-8859-1")) {
        fw_buffer_append(out, text->data, text->size);
        return fw_equals_ignoring_case(charset, "utf-8") || fw_equals_ignoring_case(charset, "us-ascii");
    }
    for (size_t i = 0; i < text->size; i++) {
        uint8_t encoded[2];
        fw_buffer_append(out, encoded, (size_t)u8_uctomb(encoded, (unsigned char)text->data[i], sizeof encoded));
    }
    return true;
}

/* RFC 8187: UTF-8''jaw%20open.obj */
static bool put_extended(fw_context *ctx, fw_buffer *out, fw_bytes text) {
    FW_SCOPED_BUFFER(bytes, ctx);
    fw_bytes charset = fw_next_piece(&text, '\'');
    fw_next_piece(&text, '\'');
    return put_unescaped(&bytes, text, '%') && put_as_utf8(out, charset, &bytes);
}

/* RFC 2047, as .NET sends it: one or more words such as =?utf-8?B?amF3?= */
static bool put_encoded_words(fw_context *ctx, fw_buffer *out, fw_bytes text) {
    for (fw_bytes word; (word = fw_next_word(&text)).size > 0;) {
        FW_SCOPED_BUFFER(bytes, ctx);
        fw_bytes start = fw_next_piece(&word, '?');
        fw_bytes charset = fw_next_piece(&word, '?');
        fw_bytes coding = fw_next_piece(&word, '?');
        fw_bytes payload = fw_next_piece(&word, '?');
        if (!fw_equals_ignoring_case(start, "=") || !fw_equals_ignoring_case(word, "="))
            return false;
        bool is_read = fw_equals_ignoring_case(coding, "b")
                           ? put_base64(&bytes, payload)
                           : fw_equals_ignoring_case(coding, "q") && put_unescaped(&bytes, payload, '=');
        if (!put_as_utf8(out, charset, &bytes) || !is_read)
            return false;
    }
    return true;
}

/* RFC 7578. A client that does this leaves no space or accent as it is, so "smile 50%25" is a name already. */
static bool put_percent_encoded(fw_context *ctx, fw_buffer *out, fw_bytes text) {
    (void)ctx;
    for (size_t i = 0; i < text.size; i++)
        if (!isgraph((unsigned char)text.data[i]))
            return false;
    return put_unescaped(out, text, '%');
}

/* Browsers and curl escape only a quote. */
static void put_with_quotes(fw_buffer *out, fw_bytes text) {
    while (text.size > 0) {
        size_t escape = fw_starts_with(text, "%22") ? 3 : fw_starts_with(text, "\\\"") ? 2 : 0;
        fw_buffer_append(out, escape ? "\"" : text.data, 1);
        text = fw_bytes_from(text, fw_max_size(escape, 1));
    }
}

const char *fw_decode_file_name(fw_context *ctx, fw_arena *arena, fw_bytes plain, fw_bytes extended) {
    FW_SCOPED_BUFFER(unquoted, ctx);
    FW_SCOPED_BUFFER(name, ctx);
    put_with_quotes(&unquoted, plain);
    if (!fw_buffer_check(ctx, &unquoted))
        return NULL;
    plain = fw_buffer_bytes(&unquoted);

    const struct {
        bool (*put)(fw_context *ctx, fw_buffer *out, fw_bytes text);
        fw_bytes text;
    } readings[] = {{put_extended, extended}, {put_encoded_words, plain}, {put_percent_encoded, plain}};
    for (size_t i = 0; i < FW_LENGTH(readings); i++) {
        name.size = 0;
        bool is_read = readings[i].text.size > 0 && readings[i].put(ctx, &name, readings[i].text);
        if (!fw_buffer_check(ctx, &name))
            return NULL;
        if (is_read && name.size > 0 && !u8_check((const uint8_t *)name.data, name.size))
            return fw_copy_name(ctx, arena, fw_buffer_bytes(&name));
    }
    return fw_copy_name(ctx, arena, plain);
}
