/* The worker threads. They take jobs from a bounded queue, and when idle they help with other jobs' loops.
 *
 * No more large jobs run at once than there are workers. Small ones need not wait for them: while the workers are busy,
 * a few spare threads take those, and the system shares out the processors. */
#ifndef FW_RUNTIME_POOL_H
#define FW_RUNTIME_POOL_H

#include <sys/queue.h>

#include "base/arena.h"

typedef struct fw_pool fw_pool;

typedef enum fw_job_size {
    FW_JOB_SMALL,
    FW_JOB_LARGE,
    FW_JOB_ALONE /* large, and beside no other large job */
} fw_job_size;

/* The submitter owns it, and keeps it until `run` is called. */
typedef struct fw_job {
    void (*run)(void *argument);
    void *argument;
    fw_job_size size;         /* as far as it is known */
    double rank;              /* the lowest goes first, and equals in order of arrival */
    fw_context *ctx;          /* may be NULL. A job that is stopped has only its way out left, so it needs no place */
    TAILQ_ENTRY(fw_job) link; /* the pool's */
} fw_job;

/* Releasing the arena finishes the queued jobs and ends the threads. */
fw_pool *fw_pool_create(fw_context *ctx, fw_arena *arena, size_t workers, size_t queue_limit);

/* False if the queue is full. */
bool fw_pool_submit(fw_pool *pool, fw_job *job);

/* For the next step of work that was admitted already: the queue's limit does not apply. */
void fw_pool_continue(fw_pool *pool, fw_job *job);

/* For a running job that turns out larger than it was thought, from its own thread. False if it cannot have the place
 * now: it should then end, and continue with its new size. */
bool fw_pool_enlarge(fw_pool *pool, const fw_job *job);

typedef struct fw_pool_usage {
    size_t queued, running;
} fw_pool_usage;

fw_pool_usage fw_pool_usage_of(fw_pool *pool);

fw_executor fw_pool_executor(fw_pool *pool);

#endif
