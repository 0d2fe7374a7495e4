/* The worker threads. They take jobs from a bounded queue, and when idle they help with other jobs' loops. */
#ifndef FW_RUNTIME_POOL_H
#define FW_RUNTIME_POOL_H

#include "base/arena.h"

typedef struct fw_pool fw_pool;

/* The submitter owns it, and keeps it until `run` is called. */
typedef struct fw_job {
    void (*run)(void *argument);
    void *argument;
    struct fw_job *next;
} fw_job;

/* The processors that this process may use, by its affinity and its cgroup's quota. */
size_t fw_usable_cpus(void);

/* Releasing the arena finishes the queued jobs and ends the threads. */
fw_pool *fw_pool_create(fw_context *ctx, fw_arena *arena, size_t workers, size_t queue_limit);

/* False if the queue is full. */
bool fw_pool_submit(fw_pool *pool, fw_job *job);

/* For the next step of work that was admitted already: the queue's limit does not apply. */
void fw_pool_continue(fw_pool *pool, fw_job *job);

fw_executor fw_pool_executor(fw_pool *pool);

#endif
