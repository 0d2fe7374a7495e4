/* OBJ's lines and words, as its reader and its rewriter both see them. */
#ifndef FW_FORMATS_OBJ_SYNTAX_H
#define FW_FORMATS_OBJ_SYNTAX_H

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/digits.h"
#include "base/text.h"

typedef enum obj_keyword {
    OBJ_VERTEX,
    OBJ_UV,
    OBJ_NORMAL,
    OBJ_FACE,
    OBJ_LINE_OR_POINT,
    OBJ_GROUP, /* from here on a line holds names, in which a backslash or a # is a character */
    OBJ_OBJECT,
    OBJ_MATERIAL,
    OBJ_SMOOTHING,
    OBJ_LIBRARY,
    OBJ_OTHER
} obj_keyword;

typedef struct obj_counts {
    size_t vertices, uvs, normals, faces, corners, names;
} obj_counts;

/* Whole lines. Counting each chunk first lets all of them be read, and later rewritten, in parallel. */
typedef struct obj_chunk {
    const char *begin, *end;
    obj_counts before; /* in the chunks ahead of it */
    obj_counts inside;
} obj_chunk;

typedef struct obj_layout {
    const obj_chunk *chunks;
    size_t chunk_count;
} obj_layout;

FW_INLINE bool obj_is_line_end(char c) {
    return c == '\n' || c == '\r';
}

FW_INLINE const char *obj_next_line(const char *at, const char *end) {
    while (at < end && !obj_is_line_end(*at))
        at++;
    return at + (end - at >= 2 && at[0] == '\r' && at[1] == '\n') + (at < end);
}

/* If the backslash at `at` continues its line, the start of the next one; else NULL. */
static inline const char *obj_continuation(const char *at, const char *end) {
    for (at++; at < end && (*at == ' ' || *at == '\t');)
        at++;
    return at == end || obj_is_line_end(*at) ? obj_next_line(at, end) : NULL;
}

FW_INLINE const char *obj_skip_blanks(const char *at, const char *end) {
    if (end - at >= 2 && at[0] == ' ' && at[1] > ' ' && at[1] != '\\') /* nearly always so */
        return at + 1;
    while (at < end) {
        const char *continued = *at == '\\' ? obj_continuation(at, end) : NULL;
        if (continued)
            at = continued;
        else if (fw_is_space(*at) && !obj_is_line_end(*at))
            at++;
        else
            break;
    }
    return at;
}

FW_INLINE bool obj_is_word_end(const char *at, const char *end) {
    return at == end || fw_is_space(*at) || *at == '#' || (*at == '\\' && obj_continuation(at, end));
}

FW_INLINE const char *obj_skip_word(const char *at, const char *end) {
    while (!obj_is_word_end(at, end))
        at++;
    return at;
}

/* Sixteen characters, compared at once. */
typedef unsigned char obj_window __attribute__((vector_size(16)));

/* One bit for each character for which a comparison held. */
FW_INLINE unsigned obj_bits_of(obj_window matches) {
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
    typedef uint64_t halves __attribute__((vector_size(16)));
    halves bits = (halves)matches & 0x8040201008040201;
    return (unsigned)(bits[0] * FW_IN_EACH_BYTE(1) >> 56 | bits[1] * FW_IN_EACH_BYTE(1) >> 56 << 8);
#endif
}

/* Of sixteen. The compiler's own count is a call, unless it may assume a recent processor. */
FW_INLINE unsigned obj_count_bits(unsigned bits) {
    bits -= bits >> 1 & 0x5555;
    bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
    bits = (bits + (bits >> 4)) & 0x0f0f;
    return (bits + (bits >> 8)) & 0xff;
}

/* As obj_skip_word, and quicker for a word as long as a coordinate. */
FW_INLINE const char *obj_skip_long_word(const char *at, const char *end) {
    obj_window window;
    if (end - at >= (ptrdiff_t)sizeof window) {
        memcpy(&window, at, sizeof window);
        at += __builtin_ctz(obj_bits_of((obj_window)((window <= '#') | (window == '\\'))) | 1U << sizeof window);
    }
    return obj_skip_word(at, end);
}

/* Reads the keyword that starts a line, in either case, and moves past it. */
FW_INLINE obj_keyword obj_read_keyword(const char **cursor, const char *end) {
    const char *word = *cursor;
    while (word < end && fw_is_space(*word) && !obj_is_line_end(*word))
        word++;
    *cursor = obj_skip_word(word, end);
    size_t size = (size_t)(*cursor - word);
    int last = size > 0 ? word[size - 1] | 0x20 : 0;
    if (size == 2 && (word[0] | 0x20) == 'v')
        return last == 't' ? OBJ_UV : last == 'n' ? OBJ_NORMAL : OBJ_OTHER;
    if (size == strlen("mtllib") && fw_equals_ignoring_case((fw_bytes){word, size}, "mtllib"))
        return OBJ_LIBRARY;
    if (size != 1)
        return fw_equals_ignoring_case((fw_bytes){word, size}, "usemtl") ? OBJ_MATERIAL : OBJ_OTHER;
    switch (last) {
    case 'v':
        return OBJ_VERTEX;
    case 'f':
        return OBJ_FACE;
    case 'l':
    case 'p':
        return OBJ_LINE_OR_POINT;
    case 'g':
        return OBJ_GROUP;
    case 'o':
        return OBJ_OBJECT;
    case 's':
        return OBJ_SMOOTHING;
    default:
        return OBJ_OTHER;
    }
}

/* As obj_count_words, but NULL for a line that has a backslash or is near the end. */
FW_INLINE const char *obj_count_plain_words(const char *at, const char *end, size_t *count) {
    obj_window window;
    unsigned follows_blank = 1;
    for (*count = 0; end - at >= (ptrdiff_t)sizeof window; at += sizeof window) {
        memcpy(&window, at, sizeof window);
        unsigned blanks = obj_bits_of((obj_window)(window <= ' '));
        unsigned stops =
            obj_bits_of((obj_window)((window == '\n') | (window == '\r') | (window == '#') | (window == '\\')));
        unsigned starts = ~blanks & (blanks << 1 | follows_blank) & 0xffff;
        *count += obj_count_bits(starts & (stops - 1) & ~stops);
        follows_blank = blanks >> 15;
        if (stops)
            return at[__builtin_ctz(stops)] == '\\' ? NULL : obj_next_line(at + __builtin_ctz(stops), end);
    }
    return NULL;
}

/* Counts the words that remain in a line of numbers, and returns the start of the next line. */
FW_INLINE const char *obj_count_words(const char *at, const char *end, size_t *count) {
    const char *next = obj_count_plain_words(at, end, count);
    if (next)
        return next;
    *count = 0;
    for (at = obj_skip_blanks(at, end); !obj_is_word_end(at, end); ++*count)
        at = obj_skip_blanks(obj_skip_word(at, end), end);
    return obj_next_line(at, end);
}

/* The start of the line after the statement that `at` is in. */
FW_INLINE const char *obj_skip_statement(obj_keyword keyword, const char *at, const char *end) {
    size_t words;
    bool may_continue = keyword < OBJ_GROUP && at < end && !obj_is_line_end(*at);
    return may_continue ? obj_count_words(at, end, &words) : obj_next_line(at, end);
}

#endif
