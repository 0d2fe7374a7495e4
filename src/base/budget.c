#include "base/budget.h"

#include <stdlib.h>

#define MAX_BLOCK_SIZE (SIZE_MAX / 4)

static bool is_injected_failure(fw_budget *budget) {
    return atomic_load_explicit(&budget->failure_countdown, memory_order_relaxed) > 0 &&
           atomic_fetch_sub(&budget->failure_countdown, 1) == 1;
}

bool fw_budget_charge(fw_budget *budget, size_t size) {
    if (!budget)
        return true;
    if (size > budget->limit || is_injected_failure(budget))
        return false;
    size_t used = atomic_load(&budget->used);
    do {
        if (used > budget->limit - size)
            return false;
    } while (!atomic_compare_exchange_weak(&budget->used, &used, used + size));
    return true;
}

void fw_budget_refund(fw_budget *budget, size_t size) {
    if (budget)
        atomic_fetch_sub(&budget->used, size);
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
    return moved + 1;
}

void fw_block_free(void *data) {
    if (!data)
        return;
    fw_block *block = fw_block_of(data);
    if (block->finalize)
        block->finalize(data);
    fw_budget_refund(block->budget, block->size);
    free(block);
}
