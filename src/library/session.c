#include "facewarp/session.h"

#include "library/arguments.h"
#include "library/handles.h"
#include "runtime/machine.h"
#include "runtime/pool.h"

#define MAX_WORKERS ((size_t)1024)

const char *fw_version(void) {
    return FW_VERSION;
}

static fw_session *create(fw_context *ctx, const fw_session_options *given) {
    FW_SCOPED_ARENA(arena);
    fw_session_options options = fw_session_defaults();
    if (!fw_argument_options(ctx, given, &options, sizeof options) ||
        !fw_check_limit(ctx, options.workers, "workers", MAX_WORKERS, NULL))
        return NULL;
    fw_session *session = FW_NEW(ctx, &arena, fw_session, 1);
    if (!session)
        return NULL;
    fw_context_init(&session->ctx);
    size_t workers = options.workers > 0 ? options.workers : fw_usable_cpus();
    if (workers > 1) {
        fw_pool *pool = fw_pool_create(ctx, &arena, workers - 1, 0);
        if (!pool)
            return NULL;
        session->ctx.executor = fw_pool_executor(pool);
    }
    if (options.cache_size > 0 && !(session->cache = fw_cache_create(ctx, &arena, options.cache_size)))
        return NULL;
    session->arena = fw_take_arena(&arena);
    return session;
}

fw_session *fw_session_create(const fw_session_options *options, fw_error *error) {
    fw_context ctx;
    fw_context_init(&ctx);
    fw_session *session = create(&ctx, options);
    if (error)
        *error = ctx.error;
    return session;
}

void fw_session_free(fw_session *session) {
    if (session)
        fw_release_own_arena(&session->arena);
}

fw_context *fw_session_begin(fw_session *session) {
    if (!session)
        return NULL;
    session->ctx.error = (fw_error){FW_OK, ""};
    session->ctx.warning_count = 0;
    return &session->ctx;
}

fw_context *fw_session_begin_call(fw_session *session, fw_library_call *call) {
    fw_context *ctx = fw_session_begin(session);
    if (ctx)
        call->op = (fw_op){.ctx = ctx,
                           .arena = &call->arena,
                           .held = &call->held,
                           .solvers = session->cache,
                           .meshes = session->cache,
                           .progress = session->progress,
                           .strict = session->is_strict};
    return ctx;
}

void fw_library_call_release(fw_library_call *call) {
    fw_arena_release(&call->arena);
    fw_arena_release(&call->held);
}

void fw_session_set_strict(fw_session *session, bool is_strict) {
    if (session)
        session->is_strict = is_strict;
}

void fw_session_set_progress(fw_session *session, fw_stage_listener *listener, void *user) {
    if (session)
        session->progress = (fw_progress){listener, user};
}

const fw_error *fw_session_error(const fw_session *session) {
    static const fw_error NO_SESSION = {FW_ERROR_MISSING_FIELD, "session is NULL"};
    return session ? &session->ctx.error : &NO_SESSION;
}

const fw_warning *fw_session_warning(const fw_session *session, size_t index) {
    return session && index < session->ctx.warning_count ? &session->ctx.warnings[index] : NULL;
}
