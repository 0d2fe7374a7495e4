/* The worker threads. They take jobs from a bounded queue, and when idle they help with other jobs' loops. */
#ifndef FW_RUNTIME_POOL_H
#define FW_RUNTIME_POOL_H

#include "base/arena.h"

typedef struct fw_pool fw_pool;

/* The submitter owns it, and keeps it until `run` is called. */
typedef struct fw_job {
    void (*run)(void *argument);
    void *argument;
    /* While all workers are busy, one more thread gives such a job a trial: it must then end soon, and if it is not
     * done, clear this and continue. So large jobs do not starve small ones, though nobody knows a size beforehand. */
    bool may_be_small;
    bool is_trial; /* set by the pool */
    struct fw_job *next;
} fw_job;

/* Releasing the arena finishes the queued jobs and ends the threads. */
fw_pool *fw_pool_create(fw_context *ctx, fw_arena *arena, size_t workers, size_t queue_limit);

/* False if the queue is full. */
bool fw_pool_submit(fw_pool *pool, fw_job *job);

/* For the next step of work that was admitted already: the queue's limit does not apply. */
void fw_pool_continue(fw_pool *pool, fw_job *job);

typedef struct fw_pool_usage {
    size_t queued, running;
} fw_pool_usage;

fw_pool_usage fw_pool_usage_of(fw_pool *pool);

fw_executor fw_pool_executor(fw_pool *pool);

#endif
