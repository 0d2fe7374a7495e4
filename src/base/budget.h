/* Memory that is counted against a limit. Safe between threads. A NULL budget has no limit. */
#ifndef FW_BASE_BUDGET_H
#define FW_BASE_BUDGET_H

#include <stdatomic.h>

#include "base/util.h"

/* A budget is either a whole, with a limit, or one job's share of a whole. */
typedef struct fw_budget {
    size_t limit;
    atomic_size_t used;
    atomic_size_t peak;        /* of a whole: the most that has been used */
    struct fw_budget *whole;   /* NULL unless this is a share */
    atomic_size_t borrowed;    /* of a share: what its job needs besides, such as cached values */
    atomic_size_t excess_need; /* of a share: the last need that was refused because it could never fit, or 0 */
    atomic_size_t reserved;    /* of a whole: what large jobs must leave free */
    bool may_use_reserved;     /* of a share */
    /* Of a whole, and optional: frees something that nobody is using, or returns false if that cannot be enough. */
    bool (*reclaim)(void *owner, size_t shortfall);
    void *owner;
    atomic_long failure_countdown; /* for tests: n > 0 refuses the nth charge from now */
    bool (*is_refused)(void);      /* for tests: asked at each charge */
} fw_budget;

/* A share of the same whole for work that `budget`'s job waits for. */
void fw_budget_share(fw_budget *share, fw_budget *budget);

/* All that a share's job would hold with `size` more bytes. */
size_t fw_budget_need(const fw_budget *share, size_t size);

/* True for a share that could not have `size` more bytes even if it had its whole to itself. */
bool fw_budget_never_fits(const fw_budget *budget, size_t size);

/* The least limit under which one large job can hold this much. */
size_t fw_budget_limit_for(size_t need);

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
