#include "runtime/allocator.h"

#include <malloc.h>

#include "runtime/machine.h"

/* What a heap keeps at its free end. The least still spares a request of a few megabytes its page faults. */
#define LEAST_KEPT (16 * FW_MIB)
#define MOST_KEPT (64 * FW_MIB)

void fw_allocator_tune(size_t budget, size_t workers) {
    /* Each thread has a heap of its own, whose free end malloc_trim does not reach. So that those ends stay within
     * an eighth of the budget, they are made shorter, and then threads share heaps. */
    size_t spare = budget / 8;
    size_t kept = fw_max_size(fw_min_size(spare / (workers + 2), MOST_KEPT), LEAST_KEPT);
    mallopt(M_ARENA_MAX, (int)fw_max_size(spare / kept, 1));
    mallopt(M_MMAP_THRESHOLD, (int)(32 * FW_MIB));
    mallopt(M_TRIM_THRESHOLD, (int)kept);
}

void fw_allocator_trim(size_t budget, size_t *floor) {
    size_t resident = fw_resident_memory();
    *floor = fw_min_size(*floor, resident);
    /* What the last trim could not free is in use, so only growth is worth another. */
    if (resident <= fw_max_size(budget, *floor + budget / 32))
        return;
    malloc_trim(0);
    *floor = fw_resident_memory();
}
