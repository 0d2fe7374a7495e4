/* Growing bytes. A failed append marks the buffer and later ones do nothing, so a writer checks once, at its end. */
#ifndef FW_BASE_BUFFER_H
#define FW_BASE_BUFFER_H

#include "base/arena.h"

typedef struct fw_buffer {
    char *data;
    size_t size, capacity;
    fw_budget *budget;
    size_t refused; /* the size that could not be had; 0 while all is well */
} fw_buffer;

void fw_buffer_release(fw_buffer *buffer);

/* Declares a buffer that is released at the end of the scope. */
#define FW_SCOPED_BUFFER(name, ctx)                                                                                    \
    __attribute__((cleanup(fw_buffer_release))) fw_buffer name = {.budget = (ctx)->budget}

char *fw_buffer_grow(fw_buffer *buffer, size_t extra);

/* Room for `extra` bytes after the content, or NULL. Follow with fw_buffer_commit. */
static inline char *fw_buffer_reserve(fw_buffer *buffer, size_t extra) {
    return extra < buffer->capacity - buffer->size ? buffer->data + buffer->size : fw_buffer_grow(buffer, extra);
}

static inline void fw_buffer_commit(fw_buffer *buffer, const char *end) {
    buffer->size = (size_t)(end - buffer->data);
}

/* Adds `size` unset bytes and returns them, or NULL. */
static inline void *fw_buffer_extend(fw_buffer *buffer, size_t size) {
    char *room = fw_buffer_reserve(buffer, size);
    if (room)
        buffer->size += size;
    return room;
}

static inline void fw_buffer_append(fw_buffer *buffer, const void *data, size_t size) {
    void *room = size > 0 ? fw_buffer_extend(buffer, size) : NULL;
    if (room)
        memcpy(room, data, size);
}

static inline void fw_buffer_puts(fw_buffer *buffer, const char *text) {
    fw_buffer_append(buffer, text, strlen(text));
}

static inline void fw_buffer_putc(fw_buffer *buffer, char character) {
    fw_buffer_append(buffer, &character, 1);
}

static inline fw_bytes fw_buffer_bytes(const fw_buffer *buffer) {
    return (fw_bytes){buffer->data ? buffer->data : "", buffer->size};
}

FW_PRINTF(2) void fw_buffer_printf(fw_buffer *buffer, const char *format, ...);

/* Fails if any append did. */
bool fw_buffer_check(fw_context *ctx, const fw_buffer *buffer);

/* Moves the content, with a NUL after it, to an arena, and empties the buffer. */
void *fw_buffer_keep(fw_context *ctx, fw_buffer *buffer, fw_arena *arena);

/* Appends what write(argument, begin, end, piece) makes of each range of [0, count): in order, but in parallel. */
typedef void fw_range_writer(const void *argument, size_t begin, size_t end, fw_buffer *piece);
bool fw_buffer_append_ranges(fw_context *ctx, fw_buffer *buffer, size_t count, size_t grain, fw_range_writer *write,
                             const void *argument);

#endif
