#include "runtime/store_sweeper.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

#include "runtime/log.h"
#include "runtime/store_ledger.h"

enum {
    LONGEST_PAUSE_SECONDS = 300,
    SWEEPS_PER_EXPIRY = 4,
    /* So that a large store is not swept without a break. */
    LEAST_PAUSE_PER_SWEEP_TIME = 10
};

typedef struct sweeper {
    fw_store *store;
    fw_context ctx;
    double next_sweep;
    pthread_t thread;
    sem_t stop;
} sweeper;

/* Looks again under the lock, since the mesh may have been used or uploaded meanwhile. */
static bool remove_if_expired(fw_context *ctx, fw_store *store, const fw_digest *id) {
    FW_SCOPED_LEDGER(ledger, store);
    struct stat mesh;
    if (!fw_ledger_lock(ctx, &ledger))
        return false;
    if (!fw_store_stat(store, id, &mesh) || !fw_store_has_expired(store, &mesh))
        return true;
    if (fw_ledger_remove_mesh(&ledger, id, &mesh))
        fw_log(FW_LOG_DEBUG, "removed the expired mesh %s", fw_digest_format(id).hex);
    else
        fw_log(FW_LOG_WARNING, "cannot remove the expired mesh %s: %s", fw_digest_format(id).hex, strerror(errno));
    return true;
}

static bool count_shard(fw_context *ctx, fw_store *store, unsigned shard, bool removes_expired, fw_store_usage *usage) {
    FW_SCOPED_BUFFER(ids, ctx);
    *usage = (fw_store_usage){0};
    if (!fw_store_list_shard(ctx, store, shard, &ids))
        return false;
    for (size_t i = 0; i < ids.size / sizeof(fw_digest); i++) {
        const fw_digest *id = (const fw_digest *)ids.data + i;
        struct stat mesh;
        if (!fw_check_running(ctx))
            return false;
        if (!fw_store_stat(store, id, &mesh)) {
            if (!fw_store_is_absence(errno))
                return fw_store_fail(ctx, FW_STORE_READING);
        } else if (removes_expired && fw_store_has_expired(store, &mesh)) {
            if (!remove_if_expired(ctx, store, id))
                return false;
        } else {
            usage->meshes++;
            usage->bytes += (size_t)mesh.st_size;
        }
    }
    return true;
}

/* Counts without the lock, so that uploads go on, and again with it only if the ledger disagrees. */
bool fw_store_sweep_shard(fw_context *ctx, fw_store *store, unsigned shard) {
    FW_SCOPED_LEDGER(ledger, store);
    fw_store_usage found;
    if (!count_shard(ctx, store, shard, true, &found) || !fw_ledger_lock(ctx, &ledger))
        return false;
    if (found.meshes == ledger.shards[shard].meshes && found.bytes == ledger.shards[shard].bytes)
        return true;
    return count_shard(ctx, store, shard, false, &found) &&
           (fw_ledger_set(&ledger, shard, found) || fw_store_fail(ctx, FW_STORE_WRITING));
}

static bool count_without_ledger(fw_context *ctx, fw_store *store) {
    fw_ledger counted = {0};
    for (unsigned shard = 0; shard < FW_SHARD_COUNT; shard++)
        if (!count_shard(ctx, store, shard, false, &counted.shards[shard]))
            return false;
    fw_store_usage total = fw_ledger_total(&counted);
    store->meshes = total.meshes;
    store->bytes = total.bytes;
    return true;
}

bool fw_store_sweep(fw_context *ctx, fw_store *store) {
    fw_store_remove_abandoned_drafts(store);
    bool has_ledger = true;
    for (unsigned shard = 0; shard < FW_SHARD_COUNT; shard++) {
        if (fw_store_sweep_shard(ctx, store, shard))
            continue;
        if (!fw_store_took_no_write(ctx))
            return false;
        has_ledger = false;
        ctx->error = (fw_error){0};
    }
    return has_ledger || count_without_ledger(ctx, store);
}

static void sweep_and_plan(fw_context *ctx, sweeper *self) {
    double start = fw_now();
    if (!fw_store_sweep(ctx, self->store) && fw_check_running(ctx))
        fw_log(FW_LOG_WARNING, "the store was not swept: %s", ctx->error.detail);
    size_t expiry = self->store->limits.expiry;
    double pause = expiry ? fw_min((double)expiry / SWEEPS_PER_EXPIRY, LONGEST_PAUSE_SECONDS) : LONGEST_PAUSE_SECONDS;
    self->next_sweep = fw_now() + fw_max(pause, LEAST_PAUSE_PER_SWEEP_TIME * (fw_now() - start));
}

static void see_other_replicas_changes(fw_context *ctx, fw_store *store) {
    FW_SCOPED_LEDGER(ledger, store);
    fw_ledger_lock(ctx, &ledger);
}

static bool is_stopped_within_a_second(sweeper *self) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec++;
    return sem_timedwait(&self->stop, &until) == 0;
}

static void *run(void *argument) {
    sweeper *self = argument;
    do {
        self->ctx.error = (fw_error){0};
        if (fw_now() >= self->next_sweep)
            sweep_and_plan(&self->ctx, self);
        else
            see_other_replicas_changes(&self->ctx, self->store);
    } while (!is_stopped_within_a_second(self));
    return NULL;
}

static void stop(void *argument) {
    sweeper *self = argument;
    fw_context_stop(&self->ctx, FW_ERROR_SHUTTING_DOWN);
    sem_post(&self->stop);
    pthread_join(self->thread, NULL);
    sem_destroy(&self->stop);
}

bool fw_store_start_sweeper(fw_context *ctx, fw_arena *arena, fw_store *store) {
    sweeper *self = FW_NEW(ctx, arena, sweeper, 1);
    if (!self)
        return false;
    self->store = store;
    fw_context_init(&self->ctx);
    /* A quota needs a true ledger from the first upload on. Otherwise a large store should not hold up the start. */
    if (store->limits.quota > 0)
        sweep_and_plan(&self->ctx, self);
    sem_init(&self->stop, 0, 0);
    int error = pthread_create(&self->thread, NULL, run, self);
    if (error)
        return fw_fail(ctx, FW_ERROR_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(error));
    return fw_arena_defer(ctx, arena, stop, self);
}
