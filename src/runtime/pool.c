#include "runtime/pool.h"

#include <pthread.h>

#include "runtime/machine.h"

#define STACK_SIZE (8 * FW_MIB)

/* Waking a thread takes as long as much of a small job's loop, so between loops a thread waits this long awake. */
#define SPIN_SECONDS 200e-6

enum {
    /* More would let each small job crawl, and together hold much of the memory. */
    MAX_SPARE_THREADS = 8,
    MAX_THREADS = 128 /* OpenBLAS has buffers for no more */
};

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
    TAILQ_HEAD(job_list, fw_job) queue; /* by rank */
    size_t queued, queue_limit;
    size_t running;
    size_t taken_places; /* by large jobs; there is one for each worker */
    loop *loops;
    atomic_size_t news; /* rises with each change that a worker must look at */
    bool is_stopping;
    pthread_t *threads;
    size_t worker_count, started, resting;
    size_t thread_count; /* the workers, then the spare ones */
};

/* Those of the job that this thread runs. The job itself may be gone before `run` returns. */
static _Thread_local size_t own_places;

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
    if (!work || pool->running >= pool->worker_count)
        return false;
    work->helpers++;
    size_t news = pool->news;
    pthread_mutex_unlock(&pool->lock);
    /* A new job, or the loop of one, comes before this loop. */
    while (run_next_task(work) && pool->news == news) {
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

static size_t places_for(const fw_pool *pool, fw_job_size size) {
    return size == FW_JOB_ALONE ? pool->worker_count : size == FW_JOB_LARGE;
}

/* A large job never passes another, or one that needs all the places could wait for ever. */
static fw_job *next_job(const fw_pool *pool) {
    size_t places = pool->taken_places;
    for (fw_job *job = TAILQ_FIRST(&pool->queue); job; job = TAILQ_NEXT(job, link)) {
        places += places_for(pool, job->size);
        if (job->size == FW_JOB_SMALL || places <= pool->worker_count || (job->ctx && fw_is_stopped(job->ctx)))
            return job;
    }
    return NULL;
}

/* After each change to the jobs: wakes whoever can go on. */
static void dispatch(fw_pool *pool) {
    pool->news++;
    if (pool->queued > 0 || pool->loops)
        pthread_cond_signal(&pool->has_work);
    if (pool->queued > 0)
        pthread_cond_signal(&pool->has_backlog);
    if (pool->is_stopping) {
        pthread_cond_broadcast(&pool->has_work);
        pthread_cond_broadcast(&pool->has_backlog);
    }
}

static bool is_over(const fw_pool *pool) {
    return pool->is_stopping && pool->queued + pool->running == 0;
}

static bool run_a_job(fw_pool *pool) {
    fw_job *job = next_job(pool);
    if (!job)
        return false;
    TAILQ_REMOVE(&pool->queue, job, link);
    pool->queued--;
    pool->running++;
    own_places = places_for(pool, job->size);
    pool->taken_places += own_places;
    dispatch(pool);

    pthread_mutex_unlock(&pool->lock);
    job->run(job->argument);
    pthread_mutex_lock(&pool->lock);

    pool->running--;
    pool->taken_places -= own_places;
    dispatch(pool);
    return true;
}

static void *stand_in(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    while (!is_over(pool)) {
        if (pool->resting == 0 && run_a_job(pool))
            continue;
        if (pool->queued == 0) {
            pthread_cond_wait(&pool->has_backlog, &pool->lock);
            continue;
        }

        /* Nobody tells of a waiting job's deadline. */
        fw_wait_briefly(&pool->has_backlog, &pool->lock);
        if (next_job(pool))
            pthread_cond_signal(&pool->has_work);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static void *work(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    size_t worker = pool->started++;
    for (bool has_helped = false; !is_over(pool);) {
        if (run_a_job(pool)) {
            has_helped = false;
        } else if (help_with_a_loop(pool)) {
            has_helped = true;
        } else {
            pool->resting++;
            rest(pool, worker, has_helped);
            pool->resting--;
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

bool fw_pool_enlarge(fw_pool *pool, const fw_job *job) {
    pthread_mutex_lock(&pool->lock);
    size_t more = places_for(pool, job->size) - own_places;
    size_t places = pool->taken_places + more;
    for (const fw_job *ahead = TAILQ_FIRST(&pool->queue); ahead && ahead->rank <= job->rank;
         ahead = TAILQ_NEXT(ahead, link))
        places += places_for(pool, ahead->size);
    bool has_room = more == 0 || places <= pool->worker_count;
    if (has_room) {
        pool->taken_places += more;
        own_places += more;
    }
    pthread_mutex_unlock(&pool->lock);
    return has_room;
}

static void insert_by_rank(fw_pool *pool, fw_job *job) {
    fw_job *ahead = TAILQ_LAST(&pool->queue, job_list);
    while (ahead && ahead->rank > job->rank)
        ahead = TAILQ_PREV(ahead, job_list, link);
    if (ahead)
        TAILQ_INSERT_AFTER(&pool->queue, ahead, job, link);
    else
        TAILQ_INSERT_HEAD(&pool->queue, job, link);
    pool->queued++;
}

static bool enqueue(fw_pool *pool, fw_job *job, bool is_admitted) {
    pthread_mutex_lock(&pool->lock);
    is_admitted = is_admitted || pool->queued + pool->running < pool->queue_limit + pool->worker_count;
    if (is_admitted) {
        insert_by_rank(pool, job);
        dispatch(pool);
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
    fw_pool_usage usage = {pool->queued, pool->running};
    pthread_mutex_unlock(&pool->lock);
    return usage;
}

static void stop(void *argument) {
    fw_pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    dispatch(pool);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
}

fw_pool *fw_pool_create(fw_context *ctx, fw_arena *arena, size_t workers, size_t queue_limit) {
    size_t thread_count =
        fw_max_size(workers, fw_min_size(workers + fw_min_size(queue_limit, MAX_SPARE_THREADS), MAX_THREADS));
    fw_pool *pool = FW_NEW(ctx, arena, fw_pool, 1);
    pthread_t *threads = FW_NEW(ctx, arena, pthread_t, thread_count);
    if (!pool || !threads)
        return NULL;
    *pool = (fw_pool){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_work = PTHREAD_COND_INITIALIZER,
                      .helper_left = PTHREAD_COND_INITIALIZER,
                      .has_backlog = PTHREAD_COND_INITIALIZER,
                      .worker_count = workers,
                      .queue_limit = queue_limit,
                      .threads = threads};
    TAILQ_INIT(&pool->queue);
    if (!fw_arena_defer(ctx, arena, stop, pool))
        return NULL;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int error = 0;
    while (pool->thread_count < thread_count && error == 0) {
        error = pthread_create(&threads[pool->thread_count], &attributes,
                               pool->thread_count < workers ? work : stand_in, pool);
        pool->thread_count += error == 0;
    }
    pthread_attr_destroy(&attributes);
    return error == 0 || fw_fail(ctx, FW_ERROR_IO, "cannot start %zu workers: %s", workers, strerror(error)) ? pool
                                                                                                             : NULL;
}
