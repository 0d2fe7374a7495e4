#include "runtime/pool.h"

#include <semaphore.h>

#include "support.h"

static sem_t gate;
static atomic_int finished;

static void pass_the_gate(void *place) {
    sem_wait(&gate);
    *(int *)place = finished++;
}

TEST_EACH(the_queue_is_bounded_and_drains_in_order, 3) {
    int admitted = 1 + row, places[4];
    fw_job jobs[4];
    sem_init(&gate, 0, 0);
    finished = 0;
    fw_pool *pool = fw_pool_create(ctx, arena, 1, (size_t)row);
    for (int i = 0; i <= admitted; i++) {
        jobs[i] = (fw_job){.run = pass_the_gate, .argument = &places[i], .size = FW_JOB_LARGE};
        EXPECT(fw_pool_submit(pool, &jobs[i]) == (i < admitted));
    }
    fw_pool_continue(pool, &jobs[admitted]);
    for (int i = 0; i <= admitted; i++)
        sem_post(&gate);
    fw_arena_release(arena);
    EXPECT(finished == admitted + 1);
    for (int i = 0; i <= admitted; i++)
        EXPECT(places[i] == i);
}

/* A job that says when it has begun, and ends when it is told to. */
typedef struct held_job {
    fw_job job;
    fw_pool *pool;
    fw_job_size true_size;
    bool was_enlarged;
    sem_t begun, may_end;
} held_job;

static void hold(void *argument) {
    held_job *self = argument;
    self->job.size = self->true_size;
    self->was_enlarged = fw_pool_enlarge(self->pool, &self->job);
    sem_post(&self->begun);
    sem_wait(&self->may_end);
}

static void submit(fw_pool *pool, held_job *self, fw_job job, fw_job_size true_size) {
    *self = (held_job){.job = job, .pool = pool, .true_size = true_size};
    self->job.run = hold;
    self->job.argument = self;
    sem_init(&self->begun, 0, 0);
    sem_init(&self->may_end, 0, 0);
    EXPECT(fw_pool_submit(pool, &self->job));
}

static void end_all(fw_arena *arena, held_job *jobs, size_t count) {
    for (size_t i = 0; i < count; i++)
        sem_post(&jobs[i].may_end);
    fw_arena_release(arena);
}

TEST(small_jobs_pass_large_ones_which_keep_their_order) {
    static const fw_job_size SIZES[] = {FW_JOB_LARGE, FW_JOB_ALONE, FW_JOB_LARGE, FW_JOB_SMALL, FW_JOB_SMALL};
    held_job jobs[FW_LENGTH(SIZES)];
    fw_pool *pool = fw_pool_create(ctx, arena, 2, 8);
    for (size_t i = 0; i < FW_LENGTH(jobs); i++)
        submit(pool, &jobs[i], (fw_job){.size = SIZES[i]}, SIZES[i]);
    sem_wait(&jobs[3].begun);
    sem_wait(&jobs[4].begun);
    for (size_t i = 0; i < 3; i++) {
        sem_wait(&jobs[i].begun);
        EXPECT(fw_pool_usage_of(pool).queued == 2 - i);
        sem_post(&jobs[i].may_end);
    }
    end_all(arena, jobs, FW_LENGTH(jobs));
}

TEST(the_lowest_rank_goes_first) {
    static const double RANKS[] = {0, 9, 5, 7};
    static const size_t ORDER[] = {0, 2, 3, 1};
    held_job jobs[4];
    fw_pool *pool = fw_pool_create(ctx, arena, 1, 8);
    for (size_t i = 0; i < 4; i++)
        submit(pool, &jobs[i], (fw_job){.size = FW_JOB_LARGE, .rank = RANKS[i]}, FW_JOB_LARGE);
    for (size_t i = 0; i < 4; i++) {
        sem_wait(&jobs[ORDER[i]].begun);
        EXPECT(fw_pool_usage_of(pool).queued == 3 - i);
        sem_post(&jobs[ORDER[i]].may_end);
    }
    end_all(arena, jobs, 4);
}

TEST(a_job_that_turns_out_large_goes_on_only_if_a_place_is_free) {
    held_job jobs[3];
    fw_pool *pool = fw_pool_create(ctx, arena, 2, 8);
    for (size_t i = 0; i < 3; i++) {
        submit(pool, &jobs[i], (fw_job){0}, FW_JOB_LARGE);
        sem_wait(&jobs[i].begun);
        EXPECT(jobs[i].was_enlarged == (i < 2));
    }
    end_all(arena, jobs, 3);
}

TEST(a_job_past_its_deadline_waits_for_no_place) {
    held_job jobs[2];
    ctx->deadline = fw_now() + 0.1;
    fw_pool *pool = fw_pool_create(ctx, arena, 1, 8);
    submit(pool, &jobs[0], (fw_job){.size = FW_JOB_LARGE}, FW_JOB_LARGE);
    submit(pool, &jobs[1], (fw_job){.size = FW_JOB_LARGE, .ctx = ctx}, FW_JOB_LARGE);
    sem_wait(&jobs[1].begun);
    EXPECT(fw_is_stopped(ctx));
    end_all(arena, jobs, 2);
}

static void visit(void *visits, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((atomic_int *)visits)[i]++;
}

TEST_EACH(a_loop_visits_each_index_once, 4) {
    ctx->executor = fw_pool_executor(fw_pool_create(ctx, arena, 1 + (size_t)row, 0));
    for (size_t count = 0; count < 200; count += 7) {
        atomic_int visits[200] = {0};
        EXPECT_OK(fw_parallel_for(ctx, count, 3, visit, visits));
        for (size_t i = 0; i < 200; i++)
            EXPECT(visits[i] == (i < count));
    }
}

/* Ends only if another thread takes the second range while the first waits. */
static void meet(UNUSED void *argument, size_t begin, UNUSED size_t end) {
    finished += (begin == 0 ? sem_wait(&gate) : sem_post(&gate)) == 0;
}

TEST(an_idle_worker_helps_with_a_loop) {
    sem_init(&gate, 0, 0);
    finished = 0;
    ctx->executor = fw_pool_executor(fw_pool_create(ctx, arena, 1, 0));
    EXPECT_OK(fw_parallel_for(ctx, 2, 1, meet, NULL));
    EXPECT(finished == 2);
}

TEST(a_stopped_call_does_no_more_work_and_keeps_its_first_cause) {
    atomic_int visits[9] = {0};
    fw_context_stop(ctx, FW_ERROR_SHUTTING_DOWN);
    fw_context_stop(ctx, FW_ERROR_CANCELLED);
    EXPECT_ERROR(fw_parallel_for(ctx, 9, 1, visit, visits), FW_ERROR_SHUTTING_DOWN, "shutting down");
    EXPECT(visits[0] == 0);
}
