/* Memory that is counted against a limit. Safe between threads. A NULL budget has no limit. */
#ifndef FW_BASE_BUDGET_H
#define FW_BASE_BUDGET_H

#include <stdatomic.h>

#include "base/util.h"

typedef struct fw_budget {
    size_t limit;
    atomic_size_t used;
    atomic_long failure_countdown; /* for tests: n > 0 refuses the nth charge from now */
} fw_budget;

bool fw_budget_charge(fw_budget *budget, size_t size);
void fw_budget_refund(fw_budget *budget, size_t size);

/* The header in front of every allocation. */
typedef struct fw_block {
    _Alignas(max_align_t) struct fw_block *next; /* for the arena that owns it */
    fw_budget *budget;
    size_t size; /* as charged */
    void (*finalize)(void *data);
} fw_block;

static inline fw_block *fw_block_of(void *data) {
    return (fw_block *)data - 1;
}

/* As malloc or calloc, realloc and free. */
void *fw_block_allocate(fw_budget *budget, size_t size, bool zeroed);
void *fw_block_resize(void *data, size_t size);
void fw_block_free(void *data);

#endif
