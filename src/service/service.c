#include "service/service.h"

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

void fw_reply_release(fw_reply *reply) {
    fw_buffer_release(&reply->body);
    fw_buffer_release(&reply->summary);
    fw_buffer_release(&reply->findings);
    fw_arena_release(&reply->arena);
}
