#include "base/tasks.h"

#include <pthread.h>

typedef struct batch {
    fw_context *parent;
    fw_task *task;
    void *argument;
    pthread_mutex_t lock;
    atomic_size_t first_failure;
    fw_error error;
    size_t refused_need;
} batch;

static void run_task(void *argument, size_t index, size_t end) {
    (void)end;
    batch *self = argument;
    if (index > self->first_failure)
        return;
    fw_context own = {.limits = self->parent->limits,
                      .budget = self->parent->budget,
                      .likely_need = self->parent->likely_need,
                      .executor = self->parent->executor,
                      .parent = self->parent};
    if (self->task(&own, self->argument, index))
        return;
    pthread_mutex_lock(&self->lock);
    if (index < self->first_failure) {
        self->first_failure = index;
        self->error = own.error;
        self->refused_need = own.refused_need;
    }
    pthread_mutex_unlock(&self->lock);
}

bool fw_run_tasks(fw_context *ctx, size_t count, fw_task *task, void *argument) {
    batch self = {ctx, task, argument, PTHREAD_MUTEX_INITIALIZER, count, {0}, 0};
    if (!fw_parallel_for(ctx, count, 1, run_task, &self))
        return false;
    if (self.first_failure == count)
        return true;
    ctx->error = self.error;
    ctx->refused_need = self.refused_need;
    return false;
}
