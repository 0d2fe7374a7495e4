/* What one call carries through every layer: its error, warnings, limits, memory, threads and cancellation.
 * A function that takes a context and returns false or NULL has set the error. */
#ifndef FW_BASE_CONTEXT_H
#define FW_BASE_CONTEXT_H

#include <stdarg.h>

#include "base/budget.h"
#include "facewarp/error.h"

#define FW_MAX_WARNINGS 24

typedef struct fw_limits {
    size_t json_bytes;
    size_t json_depth;
    size_t vertices;
    size_t landmarks;
} fw_limits;

#define FW_DEFAULT_LIMITS                                                                                              \
    { .json_bytes = 512 * FW_MIB, .json_depth = 32, .vertices = 20000000, .landmarks = 10000 }

/* Calls task(argument, i) once for each i below count, on any threads, and returns when all have finished. */
typedef struct fw_executor {
    void (*run)(void *self, size_t count, void (*task)(void *argument, size_t index), void *argument);
    void *self;
} fw_executor;

/* Told, from any thread, how many steps of a parallel loop are done. Each loop starts with 0. */
typedef struct fw_observer {
    void (*advance)(void *self, size_t done, size_t count);
    void *self;
} fw_observer;

/* What work that is about to begin will take, besides what its job holds already. */
typedef struct fw_cost {
    size_t least_bytes; /* sure to be held at one time, so that nothing is refused that would have fitted */
    size_t likely_bytes;
    double seconds; /* of one processor, roughly */
} fw_cost;

/* Told what a job is likely to need in all. Returns false if it must wait its turn, and will be begun again then. */
typedef struct fw_admission {
    bool (*admit)(void *self, size_t bytes, double seconds);
    void *self;
} fw_admission;

typedef struct fw_context {
    fw_error error;
    fw_warning warnings[FW_MAX_WARNINGS];
    size_t warning_count;
    fw_limits limits;
    fw_budget *budget;         /* may be NULL */
    size_t refused_need;       /* what the job would have held, had its last refused charge been granted */
    size_t likely_need;        /* what it was last expected to hold; 0 if nothing was said */
    fw_executor executor;      /* zero: the calling thread does all the work */
    fw_observer observer;      /* may be zero */
    fw_admission admission;    /* may be zero */
    struct fw_context *parent; /* of a task, which stops when that does; else NULL */
    double deadline;           /* on fw_now's clock; 0 for none */
    atomic_int stop_cause;     /* an fw_error_code, set from any thread */
} fw_context;

void fw_context_init(fw_context *ctx);

FW_PRINTF(3) void fw_set_error(fw_context *ctx, fw_error_code code, const char *format, ...);
FW_PRINTF(2) void fw_prefix_error(fw_context *ctx, const char *format, ...);
void fw_set_memory_error(fw_context *ctx, size_t size);

/* Fails if even an idle server could not give the memory. */
bool fw_check_cost(fw_context *ctx, fw_cost cost);

/* Asked before long work: the same, and fails too if it must wait its turn. */
bool fw_expect(fw_context *ctx, fw_cost cost);

/* For `return fw_fail(...)`. Macros, so that the compiler and the analyser see the false. */
#define fw_fail(ctx, code, ...) fw_false((fw_set_error(ctx, code, __VA_ARGS__), 0))
/* Says where the error that is already set happened: "prefix: detail". */
#define fw_fail_within(ctx, ...) fw_false((fw_prefix_error(ctx, __VA_ARGS__), 0))

static inline bool fw_false(int ignored) {
    (void)ignored;
    return false;
}

/* Fails with "<count> <things> are more than the limit of <limit>", naming the option that raises it, if any. */
bool fw_check_limit(fw_context *ctx, size_t count, const char *things, size_t limit, const char *option);

/* Repeats, and warnings past FW_MAX_WARNINGS, are dropped. `code` must be static. */
FW_PRINTF(3) void fw_warn(fw_context *ctx, const char *code, const char *format, ...);

/* Asks the call to stop with this error. The first cause stands. */
void fw_context_stop(fw_context *ctx, fw_error_code cause);

/* True once the call is stopped or past its deadline. Any thread may ask. */
bool fw_is_stopped(fw_context *ctx);

/* Fails if so. */
bool fw_check_running(fw_context *ctx);

/* For the head of a loop of brief steps: asks only now and then. */
static inline bool fw_check_running_at(fw_context *ctx, size_t step) {
    return step % 65536 != 65535 || fw_check_running(ctx);
}

/* Runs body over [0, count) in ranges of `grain`, which never depend on the number of threads, so neither does a
 * result. The body must not use the context. Fails if the call was stopped. */
typedef void fw_range_body(void *argument, size_t begin, size_t end);
bool fw_parallel_for(fw_context *ctx, size_t count, size_t grain, fw_range_body *body, void *argument);

#endif
