#include "base/tasks.h"

#include <pthread.h>

typedef struct batch {
    const fw_context *parent;
    fw_task *task;
    void *argument;
    pthread_mutex_t lock;
    size_t first_failure;
    fw_error error;
} batch;

static void run_task(void *argument, size_t index, size_t end) {
    (void)end;
    batch *self = argument;
    fw_context own = {.limits = self->parent->limits,
                      .budget = self->parent->budget,
                      .executor = self->parent->executor,
                      .deadline = self->parent->deadline};
    if (self->task(&own, self->argument, index))
        return;
    pthread_mutex_lock(&self->lock);
    if (index < self->first_failure) {
        self->first_failure = index;
        self->error = own.error;
    }
    pthread_mutex_unlock(&self->lock);
}

bool fw_run_tasks(fw_context *ctx, size_t count, fw_task *task, void *argument) {
    batch self = {ctx, task, argument, PTHREAD_MUTEX_INITIALIZER, count, {0}};
    if (!fw_parallel_for(ctx, count, 1, run_task, &self))
        return false;
    if (self.first_failure < count)
        ctx->error = self.error;
    return self.first_failure == count;
}
