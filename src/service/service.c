#include "service/service.h"

#include <stdio.h>

#include "service/fields.h"
#include "service/parts.h"

static bool shed_cached_value(void *argument, size_t shortfall) {
    fw_service *service = argument;
    size_t mesh_bytes = fw_cache_usage_of(service->meshes).bytes;
    size_t solver_bytes = fw_cache_usage_of(service->solvers).bytes;
    if (mesh_bytes + solver_bytes < shortfall)
        return false;
    bool meshes_first = mesh_bytes > solver_bytes;
    return fw_cache_shed(meshes_first ? service->meshes : service->solvers) ||
           fw_cache_shed(meshes_first ? service->solvers : service->meshes);
}

fw_service *fw_service_create(fw_context *ctx, fw_arena *arena, const fw_service_settings *settings) {
    fw_service *service = FW_NEW(ctx, arena, fw_service, 1);
    if (!service)
        return NULL;
    service->settings = *settings;
    service->settings.vector_path = fw_vector_path_resolve(settings->vector_path);
    service->memory = (fw_budget){.limit = settings->memory, .reclaim = shed_cached_value, .owner = service};
    service->meshes = fw_cache_create(ctx, arena, settings->mesh_cache);
    service->solvers = fw_cache_create(ctx, arena, settings->solver_cache);
    if (!service->meshes || !service->solvers)
        return NULL;
    fw_store_limits limits = {settings->store_quota, settings->store_expiry};
    service->store = settings->store ? fw_store_open(ctx, arena, settings->store, limits) : NULL;
    return service->store || !settings->store ? service : NULL;
}

bool fw_service_run(fw_context *ctx, fw_service *service, const fw_operation *operation, const fw_request *request,
                    fw_reply *reply) {
    FW_SCOPED_ARENA(arena);
    ctx->limits = service->settings.limits;
    reply->body.budget = reply->summary.budget = ctx->budget;
    fw_call call = {.ctx = ctx,
                    .arena = &arena,
                    .service = service,
                    .operation = operation,
                    .request = request,
                    .reply = reply,
                    .report.budget = ctx->budget,
                    .stage_start = fw_now()};
    bool ok = fw_check_running(ctx) && fw_gather_fields(&call);
    if (ok && !operation->run(&call)) {
        fw_explain_missing_field(&call);
        ok = false;
    }
    fw_buffer_release(&call.report);
    if (ok && reply->stream.next) {
        reply->arena = arena;
        arena = (fw_arena){0};
    }
    return ok && fw_buffer_check(ctx, &reply->body) && fw_buffer_check(ctx, &reply->summary);
}

void fw_reply_release(fw_reply *reply) {
    fw_buffer_release(&reply->body);
    fw_buffer_release(&reply->summary);
    fw_arena_release(&reply->arena);
}

void fw_call_end_stage(fw_call *call, const char *name) {
    double now = fw_now();
    size_t microseconds = (size_t)(1e6 * (now - call->stage_start));
    char *timing = call->reply->timing;
    size_t used = strlen(timing);
    snprintf(timing + used, sizeof call->reply->timing - used, "%s%s;dur=%zu.%03zu", used ? ", " : "", name,
             microseconds / 1000, microseconds % 1000);
    call->stage_start = now;
}

const void *fw_call_solver(fw_call *call, const char *stage, const fw_digest *key, fw_cache_builder *build,
                           const void *argument) {
    bool was_hit = false;
    const void *solver = fw_cache_get(call->ctx, call->arena, call->service->solvers, key, build, argument, &was_hit);
    if (!solver)
        return NULL;
    call->reply->cache = was_hit ? "hit" : "miss";
    fw_call_end_stage(call, stage);
    return solver;
}
