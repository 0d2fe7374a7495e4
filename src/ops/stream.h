/* A result that is made piece by piece, so that memory does not grow with its size. */
#ifndef FW_OPS_STREAM_H
#define FW_OPS_STREAM_H

#include "base/buffer.h"

/* `next` appends at least one byte to an empty piece; call it, from one thread at a time, until there are `size`. */
typedef struct fw_stream {
    size_t size;
    bool (*next)(fw_context *ctx, void *state, fw_buffer *piece); /* NULL if there is no stream */
    void *state;
    size_t largest_piece; /* of those after the first */
} fw_stream;

#endif
