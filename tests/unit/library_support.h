/* What the tests of the public functions share. */
#ifndef TESTS_LIBRARY_SUPPORT_H
#define TESTS_LIBRARY_SUPPORT_H

#include "library/handles.h"
#include "support.h"

static inline void free_session(void *session) {
    fw_session_free(session);
}

static inline void free_model(void *model) {
    fw_model_free(model);
}

/* A session that allocates from the test's budget, so that leaks show. */
static inline fw_session *open_session(fw_context *ctx, fw_arena *arena, size_t threads) {
    fw_session_options options = fw_session_defaults();
    options.workers = threads;
    fw_session *session = fw_session_create(&options, &ctx->error);
    EXPECT_OK(session && fw_arena_defer(ctx, arena, free_session, session));
    session->ctx.budget = ctx->budget;
    return session;
}

/* Copies the session's error to where the EXPECT macros look. */
static inline bool relay(fw_context *ctx, const fw_session *session, bool succeeded) {
    ctx->error = *fw_session_error(session);
    return succeeded;
}

#define WORKS(call) EXPECT_OK(relay(ctx, session, call))
#define REFUSED(call, code, words) EXPECT_ERROR(relay(ctx, session, call), FW_ERROR_##code, words)

#endif
