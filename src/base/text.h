/* Looking at text that has no terminating NUL. */
#ifndef FW_BASE_TEXT_H
#define FW_BASE_TEXT_H

#include "base/buffer.h"

/* Spaces and control characters. */
static inline bool fw_is_space(char c) {
    return (unsigned char)c <= ' ';
}

fw_bytes fw_trim(fw_bytes text);
fw_bytes fw_trim_start(fw_bytes text);
fw_bytes fw_trim_end(fw_bytes text);
fw_bytes fw_skip_byte_order_mark(fw_bytes text);
bool fw_starts_with(fw_bytes text, const char *prefix);
bool fw_contains(fw_bytes text, const char *word);
bool fw_equals_ignoring_case(fw_bytes text, const char *word);

/* These take a piece off the front of *rest. The piece ends at the separator, which is dropped, or with the text. */
fw_bytes fw_next_piece(fw_bytes *rest, char separator);
fw_bytes fw_next_word(fw_bytes *rest); /* empty when there are no more */
fw_bytes fw_next_line(fw_bytes *rest); /* LF, CRLF or CR */

/* The number, from 1, of the line that holds `at`. */
size_t fw_line_number(fw_bytes text, const char *at);

/* Replaces UTF-16 with a byte order mark by UTF-8 without one, which the arena owns. Other bytes stay as they are. */
bool fw_decode_text(fw_context *ctx, fw_arena *arena, fw_bytes *text);

typedef struct fw_text_peek {
    char text[3 * FW_KIB];
} fw_text_peek;

/* For telling a file's format: the bytes as they are or, of UTF-16, the first thousand characters in `room`. */
fw_bytes fw_peek_at_text(fw_bytes text, fw_text_peek *room);

/* A name from a file as valid UTF-8: U+FFFD stands for each stray byte and a space for each control character. */
char *fw_copy_name(fw_context *ctx, fw_arena *arena, fw_bytes name);

/* Appends a name in Unicode's form NFC, so that it equals the same name with its accents apart, as macOS has them. */
void fw_put_composed_name(fw_buffer *out, fw_bytes name);

/* The position of `word` in a NULL-terminated list, ignoring case, or -1. */
int fw_find_word(const char *const *words, fw_bytes word);

/* Adds ", item" to a list for a message, or "…" once when it is full. */
void fw_list_append(char *list, size_t size, const char *item);

/* For printf's "%.*s": enough of some text to recognise it by. */
#define FW_EXCERPT(bytes) (int)fw_min_size((bytes).size, 60), (bytes).data

#endif
