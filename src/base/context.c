#include "base/context.h"

#include <stdio.h>

void fw_context_init(fw_context *ctx) {
    *ctx = (fw_context){.limits = FW_DEFAULT_LIMITS};
}

void fw_set_error(fw_context *ctx, fw_error_code code, const char *format, ...) {
    fw_error error = {.code = code}; /* a copy, since an argument may be the previous detail */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.detail, sizeof error.detail, format, arguments);
    va_end(arguments);
    ctx->error = error;
}

void fw_prefix_error(fw_context *ctx, const char *format, ...) {
    char prefix[160];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    fw_set_error(ctx, ctx->error.code, "%s: %s", prefix, ctx->error.detail);
}

static void refuse_for_good(fw_context *ctx) {
    size_t least = fw_divide_up(ctx->refused_need, FW_MIB);
    size_t likely = fw_divide_up(ctx->likely_need, FW_MIB);
    size_t limit = ctx->budget->whole->limit / FW_MIB;
    if (likely > least)
        fw_set_error(ctx, FW_ERROR_LIMIT_EXCEEDED,
                     "the work needs at least %zu MiB of memory and probably about %zu, which takes --memory %zuM; it "
                     "is now %zuM",
                     least, likely, fw_budget_limit_for(likely), limit);
    else
        fw_set_error(ctx, FW_ERROR_LIMIT_EXCEEDED,
                     "the work needs at least %zu MiB of memory, which takes --memory %zuM or more; it is now %zuM",
                     least, fw_budget_limit_for(least), limit);
}

void fw_set_memory_error(fw_context *ctx, size_t size) {
    bool is_share = ctx->budget && ctx->budget->whole;
    ctx->refused_need = is_share ? fw_max_size(fw_budget_need(ctx->budget, size), ctx->budget->excess_need) : size;
    if (is_share && (ctx->budget->excess_need > 0 || fw_budget_never_fits(ctx->budget, size)))
        refuse_for_good(ctx);
    else
        fw_set_error(ctx, FW_ERROR_OUT_OF_MEMORY, "there is no memory for %zu more bytes just now; try again%s", size,
                     is_share ? ", or raise --memory" : "");
}

bool fw_check_cost(fw_context *ctx, fw_cost cost) {
    ctx->likely_need = ctx->budget ? fw_budget_need(ctx->budget, cost.likely_bytes) : cost.likely_bytes;
    if (fw_budget_never_fits(ctx->budget, cost.least_bytes)) {
        fw_set_memory_error(ctx, cost.least_bytes);
        return false;
    }
    return true;
}

bool fw_expect(fw_context *ctx, fw_cost cost) {
    if (!fw_check_cost(ctx, cost))
        return false;
    return !ctx->admission.admit || ctx->admission.admit(ctx->admission.self, ctx->likely_need, cost.seconds) ||
           fw_fail(ctx, FW_ERROR_BUSY, "other large work comes first");
}

bool fw_check_limit(fw_context *ctx, size_t count, const char *things, size_t limit, const char *option) {
    if (count <= limit)
        return true;
    return fw_fail(ctx, FW_ERROR_LIMIT_EXCEEDED, "%zu %s are more than the limit of %zu%s%s", count, things, limit,
                   option ? ", which is set by --" : "", option ? option : "");
}

void fw_warn(fw_context *ctx, const char *code, const char *format, ...) {
    if (ctx->warning_count == FW_MAX_WARNINGS)
        return;
    fw_warning warning = {.code = code};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.detail, sizeof warning.detail, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < ctx->warning_count; i++)
        if (strcmp(ctx->warnings[i].detail, warning.detail) == 0)
            return;
    ctx->warnings[ctx->warning_count++] = warning;
}

void fw_context_stop(fw_context *ctx, fw_error_code cause) {
    int running = FW_OK;
    atomic_compare_exchange_strong(&ctx->stop_cause, &running, (int)cause);
}

static fw_error_code stop_cause(fw_context *ctx) {
    while (ctx->parent)
        ctx = ctx->parent;
    if (ctx->deadline > 0 && fw_now() > ctx->deadline)
        fw_context_stop(ctx, FW_ERROR_DEADLINE_EXCEEDED);
    return (fw_error_code)atomic_load(&ctx->stop_cause);
}

bool fw_is_stopped(fw_context *ctx) {
    return stop_cause(ctx) != FW_OK;
}

bool fw_check_running(fw_context *ctx) {
    fw_error_code cause = stop_cause(ctx);
    switch (cause) {
    case FW_OK:
        return true;
    case FW_ERROR_DEADLINE_EXCEEDED:
        return fw_fail(ctx, cause, "the work took longer than its deadline, which is set by --job-timeout");
    case FW_ERROR_SHUTTING_DOWN:
        return fw_fail(ctx, cause, "the server is shutting down");
    default:
        return fw_fail(ctx, cause, "the work was cancelled");
    }
}

typedef struct range_loop {
    fw_context *ctx;
    size_t count, grain;
    fw_range_body *body;
    void *argument;
    atomic_size_t done;
} range_loop;

static void observe(range_loop *loop, size_t steps) {
    const fw_observer *observer = &loop->ctx->observer;
    if (observer->advance)
        observer->advance(observer->self, atomic_fetch_add(&loop->done, steps) + steps, loop->count);
}

static void run_range(void *argument, size_t index) {
    range_loop *loop = argument;
    size_t begin = index * loop->grain;
    size_t end = fw_min_size(begin + loop->grain, loop->count);
    if (fw_is_stopped(loop->ctx))
        return;
    loop->body(loop->argument, begin, end);
    observe(loop, end - begin);
}

bool fw_parallel_for(fw_context *ctx, size_t count, size_t grain, fw_range_body *body, void *argument) {
    range_loop loop = {ctx, count, fw_max_size(grain, 1), body, argument, 0};
    observe(&loop, 0);
    size_t ranges = fw_divide_up(count, loop.grain);
    if (ctx->executor.run && ranges > 1) {
        ctx->executor.run(ctx->executor.self, ranges, run_range, &loop);
    } else {
        for (size_t i = 0; i < ranges; i++)
            run_range(&loop, i);
    }
    return fw_check_running(ctx);
}
