#include "base/buffer.h"

#include <stdio.h>

enum {
    SMALLEST_CAPACITY = 256,
    PIECES_AT_ONCE = 32,
    WORTH_SHARING = 256 * 1024 /* bytes to copy */
};

void fw_buffer_release(fw_buffer *buffer) {
    fw_block_free(buffer->data);
    *buffer = (fw_buffer){.budget = buffer->budget};
}

char *fw_buffer_grow(fw_buffer *buffer, size_t extra) {
    if (buffer->refused)
        return NULL;
    size_t needed = extra < SIZE_MAX / 2 ? buffer->size + extra + 1 : SIZE_MAX;
    size_t capacity = fw_max_size(fw_max_size(needed, SMALLEST_CAPACITY), buffer->capacity + buffer->capacity / 2);
    /* Spare room must not be the reason for a refusal. */
    if (fw_budget_never_fits(buffer->budget, capacity - buffer->capacity))
        capacity = needed;
    char *data =
        buffer->data ? fw_block_resize(buffer->data, capacity) : fw_block_allocate(buffer->budget, capacity, false);
    if (!data) {
        buffer->refused = capacity - buffer->capacity;
        buffer->capacity = buffer->size;
        return NULL;
    }
    buffer->data = data;
    buffer->capacity = capacity;
    return data + buffer->size;
}

void fw_buffer_printf(fw_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *room = fw_buffer_extend(buffer, size); /* a buffer always has one more byte, for the NUL */
    if (!room)
        return;
    va_start(arguments, format);
    vsnprintf(room, size + 1, format, arguments);
    va_end(arguments);
}

bool fw_buffer_check(fw_context *ctx, const fw_buffer *buffer) {
    if (buffer->refused)
        fw_set_memory_error(ctx, buffer->refused);
    return !buffer->refused;
}

void *fw_buffer_keep(fw_context *ctx, fw_buffer *buffer, fw_arena *arena) {
    fw_buffer_putc(buffer, '\0');
    if (!fw_buffer_check(ctx, buffer))
        return NULL;
    char *fitted = fw_block_resize(buffer->data, buffer->size);
    char *data = fitted ? fitted : buffer->data;
    fw_arena_adopt(arena, data);
    *buffer = (fw_buffer){.budget = buffer->budget};
    return data;
}

typedef struct wave {
    fw_range_writer *write;
    const void *argument;
    size_t first, grain;
    struct {
        _Alignas(64) fw_buffer buffer; /* a cache line each, since neighbours grow on other cores */
        char *place;                   /* in the whole */
    } pieces[PIECES_AT_ONCE];
} wave;

static void write_piece(void *argument, size_t begin, size_t end) {
    wave *self = argument;
    self->write(self->argument, self->first + begin, self->first + end, &self->pieces[begin / self->grain].buffer);
}

static void place_pieces(void *argument, size_t begin, size_t end) {
    wave *self = argument;
    for (size_t i = begin; i < end; i++) {
        fw_buffer *piece = &self->pieces[i].buffer;
        if (piece->size > 0)
            memcpy(self->pieces[i].place, piece->data, piece->size);
        piece->size = 0;
    }
}

static bool append_pieces(fw_context *ctx, fw_buffer *buffer, wave *self) {
    size_t total = 0;
    for (size_t i = 0; i < PIECES_AT_ONCE; i++) {
        if (!fw_buffer_check(ctx, &self->pieces[i].buffer))
            return false;
        total += self->pieces[i].buffer.size;
    }
    char *place = fw_buffer_extend(buffer, total);
    if (!fw_buffer_check(ctx, buffer))
        return false;
    for (size_t i = 0; i < PIECES_AT_ONCE; place += self->pieces[i++].buffer.size)
        self->pieces[i].place = place;
    return fw_parallel_for(ctx, PIECES_AT_ONCE, total < WORTH_SHARING ? PIECES_AT_ONCE : 1, place_pieces, self);
}

bool fw_buffer_append_ranges(fw_context *ctx, fw_buffer *buffer, size_t count, size_t grain, fw_range_writer *write,
                             const void *argument) {
    wave self = {.write = write, .argument = argument, .grain = grain};
    for (size_t i = 0; i < PIECES_AT_ONCE; i++)
        self.pieces[i].buffer.budget = ctx->budget;
    bool ok = true;
    for (; ok && self.first < count; self.first += grain * PIECES_AT_ONCE)
        ok = fw_parallel_for(ctx, fw_min_size(count - self.first, grain * PIECES_AT_ONCE), grain, write_piece, &self) &&
             append_pieces(ctx, buffer, &self);
    for (size_t i = 0; i < PIECES_AT_ONCE; i++)
        fw_buffer_release(&self.pieces[i].buffer);
    return ok;
}
