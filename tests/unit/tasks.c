#include "base/tasks.h"

#include "runtime/pool.h"
#include "support.h"

static bool count_visit(fw_context *own, void *visits, size_t index) {
    FW_SCOPED_ARENA(scratch);
    ((atomic_int *)visits)[index]++;
    return FW_NEW(own, &scratch, double, 100);
}

TEST_EACH(each_task_runs_once, 3) {
    if (row > 0)
        ctx->executor = fw_pool_executor(fw_pool_create(ctx, arena, (size_t)row, 0));
    for (size_t count = 0; count < 50; count += 7) {
        atomic_int visits[50] = {0};
        EXPECT_OK(fw_run_tasks(ctx, count, count_visit, visits));
        for (size_t i = 0; i < FW_LENGTH(visits); i++)
            EXPECT(visits[i] == (i < count));
    }
}

static bool fail_from_five(fw_context *own, UNUSED void *argument, size_t index) {
    return index < 5 || fw_fail(own, FW_ERROR_UNSOLVABLE, "task %zu failed", index);
}

TEST(the_first_failure_by_index_is_reported) {
    ctx->executor = fw_pool_executor(fw_pool_create(ctx, arena, 3, 0));
    for (int round = 0; round < 50; round++) {
        ctx->error = (fw_error){0};
        EXPECT_ERROR(fw_run_tasks(ctx, 40, fail_from_five, NULL), FW_ERROR_UNSOLVABLE, "task 5 failed");
    }
}

static bool stop_the_caller(fw_context *own, void *caller, UNUSED size_t index) {
    fw_context_stop(caller, FW_ERROR_CANCELLED);
    EXPECT(!fw_check_running(own));
    return false;
}

TEST(a_task_stops_with_its_caller) {
    EXPECT(!fw_run_tasks(ctx, 1, stop_the_caller, ctx) && ctx->error.code == FW_ERROR_CANCELLED);
}

TEST(tasks_draw_on_the_callers_budget) {
    atomic_int visits[3] = {0};
    EXPECT_SURVIVES_NO_MEMORY(fw_run_tasks(ctx, 3, count_visit, visits));
}
