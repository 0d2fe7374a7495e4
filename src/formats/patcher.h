/* Copies a file lazily: bytes are flushed only up to the next place that changes. */
#ifndef FW_FORMATS_PATCHER_H
#define FW_FORMATS_PATCHER_H

#include "base/buffer.h"

typedef struct fw_patcher {
    fw_buffer *out;
    const char *copied_to;
    const char *end;
} fw_patcher;

/* Leaves these bytes out. What is appended to `out` next takes their place. */
static inline void fw_patcher_cut(fw_patcher *self, const char *from, const char *to) {
    fw_buffer_append(self->out, self->copied_to, (size_t)(from - self->copied_to));
    self->copied_to = to;
}

static inline void fw_patcher_finish(fw_patcher *self) {
    fw_patcher_cut(self, self->end, self->end);
}

#endif
