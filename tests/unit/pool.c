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
        jobs[i] = (fw_job){.run = pass_the_gate, .argument = &places[i]};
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
