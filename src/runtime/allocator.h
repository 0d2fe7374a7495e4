/* How much freed memory malloc keeps: enough to spare small requests their page faults, but not past the budget. */
#ifndef FW_RUNTIME_ALLOCATOR_H
#define FW_RUNTIME_ALLOCATOR_H

#include "base/util.h"

void fw_allocator_tune(size_t budget, size_t workers);

/* Call it often. Gives freed pages back once the process is larger than the budget. `floor` starts as 0. */
void fw_allocator_trim(size_t budget, size_t *floor);

#endif
