/* Copies a file lazily: bytes are flushed only up to the next place that changes. */
#ifndef FW_FORMATS_PATCHER_H
#define FW_FORMATS_PATCHER_H

#include "base/buffer.h"

#define FW_SHORT_GAP 8 /* bytes, as between two numbers */

typedef struct fw_patcher {
    fw_buffer *out;
    const char *copied_to;
    const char *end;
} fw_patcher;

/* Leaves these bytes out. What is appended to `out` next takes their place. */
FW_INLINE void fw_patcher_cut(fw_patcher *self, const char *from, const char *to) {
    size_t gap = (size_t)(from - self->copied_to);
    bool is_short = gap <= FW_SHORT_GAP && self->end - self->copied_to >= FW_SHORT_GAP;
    char *room = is_short ? fw_buffer_reserve(self->out, FW_SHORT_GAP) : NULL;
    if (room) /* a copy of constant size is one store, not a call */
        fw_buffer_commit(self->out, (char *)memcpy(room, self->copied_to, FW_SHORT_GAP) + gap);
    else
        fw_buffer_append(self->out, self->copied_to, gap);
    self->copied_to = to;
}

static inline void fw_patcher_finish(fw_patcher *self) {
    fw_patcher_cut(self, self->end, self->end);
}

#endif
