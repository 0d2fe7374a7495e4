/* PLY's header and values, as its reader and its rewriter both see them. */
#ifndef FW_FORMATS_PLY_SYNTAX_H
#define FW_FORMATS_PLY_SYNTAX_H

#include "base/number.h"
#include "base/text.h"

typedef enum ply_encoding {
    PLY_ASCII,
    PLY_LITTLE_ENDIAN,
    PLY_BIG_ENDIAN
} ply_encoding;

typedef enum ply_type {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64
} ply_type;

typedef struct ply_type_info {
    const char *name, *alias;
    size_t size;
    double lowest, highest;
} ply_type_info;

extern const ply_type_info FW_PLY_TYPES[];

typedef enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_ALPHA,
    PLY_CORNERS, /* this and the next are lists */
    PLY_CORNER_UVS,
    PLY_OTHER
} ply_role;

typedef struct ply_property {
    fw_bytes line; /* with its line end */
    fw_bytes name, type_word;
    bool is_list;
    ply_type type, length_type;
    ply_role role;
} ply_property;

typedef enum ply_element_kind {
    PLY_VERTICES,
    PLY_FACES,
    PLY_STRIPS,
    PLY_OTHER_ELEMENT
} ply_element_kind;

typedef struct ply_element {
    fw_bytes name;
    ply_element_kind kind;
    size_t count, property_count;
    ply_property *properties;
    const ply_property *by_role[PLY_OTHER]; /* NULL for those that it lacks */
} ply_element;

typedef struct ply_layout {
    ply_encoding encoding;
    size_t element_count;
    ply_element *elements;
    const ply_element *vertices;
    fw_bytes body;
    bool names_texture;
} ply_layout;

/* Also checks that the body is long enough for the counts. */
ply_layout *fw_ply_read_header(fw_context *ctx, fw_arena *arena, fw_bytes bytes);

typedef struct ply_cursor {
    const char *at, *end;
    ply_encoding encoding;
} ply_cursor;

static inline ply_cursor ply_start_body(const ply_layout *layout) {
    return (ply_cursor){layout->body.data, layout->body.data + layout->body.size, layout->encoding};
}

/* A text record is one line, and empty lines may come before it. */
static inline void ply_start_record(ply_cursor *self) {
    while (self->encoding == PLY_ASCII && self->at < self->end && fw_is_space(*self->at))
        self->at++;
}

static inline void ply_skip_blanks(ply_cursor *self) {
    while (self->encoding == PLY_ASCII && self->at < self->end && fw_is_space(*self->at) && *self->at != '\n' &&
           *self->at != '\r')
        self->at++;
}

/* The next value's bytes: none at the end of the file or of a line of text. */
FW_INLINE fw_bytes ply_next_value(ply_cursor *self, ply_type type) {
    ply_skip_blanks(self);
    const char *first = self->at;
    if (self->encoding == PLY_ASCII) {
        while (self->at < self->end && !fw_is_space(*self->at))
            self->at++;
    } else if ((size_t)(self->end - first) >= FW_PLY_TYPES[type].size) {
        self->at += FW_PLY_TYPES[type].size;
    }
    return fw_bytes_between(first, self->at);
}

/* NaN for text that is not a number. */
double fw_ply_decode(fw_bytes value, ply_type type, ply_encoding encoding);

/* The type must be able to hold the value. */
void fw_ply_put_binary(fw_buffer *out, double value, ply_type type, ply_encoding encoding);

#endif
