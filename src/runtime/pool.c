#include "runtime/pool.h"

#include <pthread.h>

#include "runtime/machine.h"

#define STACK_SIZE (8 * FW_MIB)

/* Waking a thread takes as long as much of a small job's loop, so between loops a thread waits this long awake. */
#define SPIN_SECONDS 200e-6

/* A parallel loop. It lives on the stack of its owner, who works through it too and so never depends on help. */
typedef struct loop {
    void (*task)(void *argument, size_t index);
    void *argument;
    size_t count;
    atomic_size_t next_index;
    atomic_size_t helpers;
    struct loop *next;
} loop;

struct fw_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_backlog, helper_left;
    fw_job *first, *last;
    atomic_size_t queued;
    size_t queue_limit;
    size_t running, on_trial; /* jobs */
    loop *loops;
    atomic_size_t news; /* rises with each change that a resting worker must look at */
    bool is_stopping;
    pthread_t *threads;
    size_t worker_count, started;
    size_t thread_count; /* the workers, then the one for trials */
};

static bool run_next_task(loop *work) {
    size_t index = atomic_fetch_add(&work->next_index, 1);
    if (index < work->count)
        work->task(work->argument, index);
    return index < work->count;
}

/* The functions from here to `work` are called with the lock held, and drop it while they work. */
static bool help_with_a_loop(fw_pool *pool) {
    loop *work = pool->loops;
    while (work && atomic_load(&work->next_index) >= work->count)
        work = work->next;
    if (!work)
        return false;
    work->helpers++;
    pthread_mutex_unlock(&pool->lock);
    /* A waiting job comes before helping, so a large job does not hold up small ones. */
    while (atomic_load(&pool->queued) == 0 && run_next_task(work)) {
    }
    pthread_mutex_lock(&pool->lock);
    if (--work->helpers == 0)
        pthread_cond_broadcast(&pool->helper_left);
    return true;
}

/* May return without news. */
static void rest(fw_pool *pool, size_t worker, bool is_expecting_a_loop) {
    size_t news = pool->news;
    pthread_mutex_unlock(&pool->lock);
    for (double until = fw_now() + SPIN_SECONDS; is_expecting_a_loop && pool->news == news && fw_now() < until;) {
    }
    /* While other programs keep the processors busy, Linux wakes a helper on the very one of the worker that wants
     * help. So each worker sleeps on its own, and is free to move only when awake. */
    cpu_set_t allowed;
    bool is_tied = pool->news == news && fw_tie_to_processor(worker, pool->worker_count, &allowed);
    pthread_mutex_lock(&pool->lock);
    if (pool->news == news)
        pthread_cond_wait(&pool->has_work, &pool->lock);
    if (!is_tied)
        return;
    pthread_mutex_unlock(&pool->lock);
    sched_setaffinity(0, sizeof allowed, &allowed);
    pthread_mutex_lock(&pool->lock);
}

static bool has_backlog(const fw_pool *pool) {
    return pool->first && pool->running == pool->worker_count;
}

static bool run_a_job(fw_pool *pool, bool is_trial) {
    fw_job *before = NULL;
    fw_job *job = pool->first;
    for (; job && is_trial && !job->may_be_small; job = job->next)
        before = job;
    if (!job)
        return false;
    *(before ? &before->next : &pool->first) = job->next;
    pool->last = job == pool->last ? before : pool->last;
    pool->queued--;
    size_t *count = is_trial ? &pool->on_trial : &pool->running;
    ++*count;
    if (has_backlog(pool))
        pthread_cond_signal(&pool->has_backlog);
    pthread_mutex_unlock(&pool->lock);
    job->is_trial = is_trial;
    job->run(job->argument);
    pthread_mutex_lock(&pool->lock);
    --*count;
    pool->news++;
    return true;
}

static void *hold_trials(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping)
        if (!has_backlog(pool) || !run_a_job(pool, true))
            pthread_cond_wait(&pool->has_backlog, &pool->lock);
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void *work(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    size_t worker = pool->started++;
    for (bool has_helped = false; pool->first || pool->on_trial > 0 || !pool->is_stopping;) {
        if (run_a_job(pool, false)) {
            has_helped = false;
        } else if (help_with_a_loop(pool)) {
            has_helped = true;
        } else {
            rest(pool, worker, has_helped);
            has_helped = false;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void run_loop(void *self, size_t count, void (*task)(void *argument, size_t index), void *argument) {
    fw_pool *pool = self;
    loop mine = {.task = task, .argument = argument, .count = count};
    pthread_mutex_lock(&pool->lock);
    mine.next = pool->loops;
    pool->loops = &mine;
    pool->news++;
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 1; i < fw_min_size(count, pool->worker_count + 1); i++)
        pthread_cond_signal(&pool->has_work);

    while (run_next_task(&mine)) {
    }
    for (double until = fw_now() + SPIN_SECONDS; mine.helpers > 0 && fw_now() < until;) {
    }

    pthread_mutex_lock(&pool->lock);
    loop **link = &pool->loops;
    while (*link != &mine)
        link = &(*link)->next;
    *link = mine.next;
    while (mine.helpers > 0)
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

fw_executor fw_pool_executor(fw_pool *pool) {
    return (fw_executor){run_loop, pool};
}

static bool enqueue(fw_pool *pool, fw_job *job, bool is_admitted) {
    pthread_mutex_lock(&pool->lock);
    is_admitted = is_admitted || pool->queued + pool->running + pool->on_trial < pool->queue_limit + pool->worker_count;
    if (is_admitted) {
        job->next = NULL;
        *(pool->first ? &pool->last->next : &pool->first) = job;
        pool->last = job;
        pool->queued++;
        pool->news++;
        pthread_cond_signal(has_backlog(pool) ? &pool->has_backlog : &pool->has_work);
    }
    pthread_mutex_unlock(&pool->lock);
    return is_admitted;
}

bool fw_pool_submit(fw_pool *pool, fw_job *job) {
    return enqueue(pool, job, false);
}

void fw_pool_continue(fw_pool *pool, fw_job *job) {
    enqueue(pool, job, true);
}

fw_pool_usage fw_pool_usage_of(fw_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    fw_pool_usage usage = {pool->queued, pool->running + pool->on_trial};
    pthread_mutex_unlock(&pool->lock);
    return usage;
}

static void stop(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pool->news++;
    pthread_cond_signal(&pool->has_backlog);
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
}

fw_pool *fw_pool_create(fw_context *ctx, fw_arena *arena, size_t workers, size_t queue_limit) {
    fw_pool *pool = FW_NEW(ctx, arena, fw_pool, 1);
    pthread_t *threads = FW_NEW(ctx, arena, pthread_t, workers + 1);
    if (!pool || !threads)
        return NULL;
    *pool = (fw_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_work = PTHREAD_COND_INITIALIZER,
                      .helper_left = PTHREAD_COND_INITIALIZER,
                      .has_backlog = PTHREAD_COND_INITIALIZER,
                      .worker_count = workers,
                      .queue_limit = queue_limit,
                      .threads = threads};
    if (!fw_arena_defer(ctx, arena, stop, pool))
        return NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = 0;
    while (pool->thread_count <= workers && error == 0) {
        error = pthread_create(&threads[pool->thread_count], &attributes,
                               pool->thread_count < workers ? work : hold_trials, pool);
        pool->thread_count += error == 0;
    }
    pthread_attr_destroy(&attributes);
    return error == 0 || fw_fail(ctx, FW_ERROR_IO, "cannot start %zu workers: %s", workers, strerror(error)) ? pool
                                                                                                             : NULL;
}
