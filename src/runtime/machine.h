/* What this process may use of the machine, within its container's limits. */
#ifndef FW_RUNTIME_MACHINE_H
#define FW_RUNTIME_MACHINE_H

#include <pthread.h>
#include <sched.h>

#include "base/util.h"

/* By its affinity and its cgroup's quota. */
size_t fw_usable_cpus(void);

/* In bytes: the least of the machine's memory and its cgroups' limits. */
size_t fw_usable_memory(void);

/* In bytes; 0 without /proc. */
size_t fw_resident_memory(void);

/* As pthread_cond_wait, but returns soon enough for the waiter to heed its deadline. */
void fw_wait_briefly(pthread_cond_t *condition, pthread_mutex_t *lock);

/* Ties the calling thread to the `index`th of the processors that it may use, if those are exactly `count`. Returns
 * true if it did, with the processors that it had before. */
bool fw_tie_to_processor(size_t index, size_t count, cpu_set_t *before);

#endif
