#include "base/budget.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_BLOCK_SIZE (SIZE_MAX / 4)
#define LARGE_BLOCK_SIZE (8 * FW_MIB)
#define KEPT_PART 16

static bool is_injected_failure(fw_budget *budget) {
    if (budget->is_refused)
        return budget->is_refused();
    return atomic_load_explicit(&budget->failure_countdown, memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&budget->failure_countdown, 1) == 1;
}

void fw_budget_share(fw_budget *share, fw_budget *budget) {
    *share = (fw_budget){.whole = budget->whole ? budget->whole : budget,
                         .borrowed = budget->whole ? budget->used + budget->borrowed : 0,
                         .may_use_reserved = budget->may_use_reserved};
}

size_t fw_budget_need(const fw_budget *share, size_t size) {
    return fw_min_size(size, MAX_BLOCK_SIZE) + atomic_load(&share->used) + atomic_load(&share->borrowed);
}

static bool is_large(const fw_budget *share, size_t size) {
    return fw_budget_need(share, size) > share->whole->limit / 64;
}

/* The last part of the whole is kept for small jobs, so that large ones cannot starve them. */
static size_t ceiling_for(const fw_budget *share, size_t size) {
    size_t limit = share->whole->limit;
    return is_large(share, size) ? limit - limit / KEPT_PART : limit;
}

size_t fw_budget_limit_for(size_t need) {
    return need + fw_divide_up(need, KEPT_PART - 1);
}

bool fw_budget_never_fits(const fw_budget *budget, size_t size) {
    return budget && budget->whole && fw_budget_need(budget, size) > ceiling_for(budget, size);
}

static size_t ceiling_now(const fw_budget *share, size_t size) {
    size_t ceiling = ceiling_for(share, size);
    bool must_yield = is_large(share, size) && !share->may_use_reserved;
    return must_yield ? ceiling - fw_min_size(atomic_load(&share->whole->reserved), ceiling) : ceiling;
}

/* Returns the bytes that are lacking, or 0. */
static size_t take(fw_budget *whole, size_t size, size_t ceiling) {
    size_t used = atomic_load(&whole->used);
    do {
        if (used > ceiling - size)
            return used - (ceiling - size);
    } while (!atomic_compare_exchange_weak(&whole->used, &used, used + size));
    for (size_t peak = whole->peak;
         peak < used + size && !atomic_compare_exchange_weak(&whole->peak, &peak, used + size);) {
    }
    return 0;
}

/* The need is noted now, since the job's other threads may have freed some of it by the time the error is set. */
static bool refuse(fw_budget *budget, size_t size) {
    if (fw_budget_never_fits(budget, size))
        budget->excess_need = fw_budget_need(budget, size);
    return false;
}

bool fw_budget_charge(fw_budget *budget, size_t size) {
    if (!budget)
        return true;
    fw_budget *whole = budget->whole ? budget->whole : budget;
    size_t ceiling = budget->whole ? ceiling_now(budget, size) : budget->limit;
    if (size > ceiling || is_injected_failure(whole))
        return refuse(budget, size);
    for (size_t shortfall; (shortfall = take(whole, size, ceiling)) > 0;)
        if (fw_budget_never_fits(budget, size) || !whole->reclaim || !whole->reclaim(whole->owner, shortfall))
            return refuse(budget, size);
    if (budget->whole)
        atomic_fetch_add(&budget->used, size);
    return true;
}

void fw_budget_refund(fw_budget *budget, size_t size) {
    for (; budget; budget = budget->whole)
        atomic_fetch_sub(&budget->used, size);
}

/* Faulting in a large array by pages of 4 KiB takes longer than most work on it. */
static void ask_for_huge_pages(fw_block *block, size_t size) {
    if (size < LARGE_BLOCK_SIZE)
        return;
    size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - offset, offset + size, MADV_HUGEPAGE);
}

void *fw_block_allocate(fw_budget *budget, size_t size, bool zeroed) {
    size_t total = sizeof(fw_block) + size;
    if (size > MAX_BLOCK_SIZE || !fw_budget_charge(budget, total))
        return NULL;
    fw_block *block = zeroed ? calloc(1, total) : malloc(total);
    if (!block) {
        fw_budget_refund(budget, total);
        return NULL;
    }
    ask_for_huge_pages(block, total);
    *block = (fw_block){.budget = budget, .size = total};
    return block + 1;
}

void *fw_block_resize(void *data, size_t size) {
    fw_block *block = fw_block_of(data);
    size_t total = sizeof(fw_block) + size;
    size_t growth = total > block->size ? total - block->size : 0;
    if (size > MAX_BLOCK_SIZE || (growth > 0 && !fw_budget_charge(block->budget, growth)))
        return NULL;
    fw_block *moved = realloc(block, total);
    if (!moved) {
        fw_budget_refund(block->budget, growth);
        return NULL;
    }
    fw_budget_refund(moved->budget, moved->size + growth - total);
    moved->size = total;
    ask_for_huge_pages(moved, total);
    return moved + 1;
}

void fw_block_free(void *data) {
    if (!data)
        return;
    fw_block *block = fw_block_of(data);
    if (block->finalize)
        block->finalize(data);
    fw_block header = *block;
    free(block);
    fw_budget_refund(header.budget, header.size);
}
