#include "http/scrape.h"

#include <stdio.h>

#include "facewarp/version.h"
#include "runtime/log.h"
#include "runtime/machine.h"

static void put_gauge(fw_buffer *out, const char *name, const char *help, size_t value) {
    fw_metric_put(fw_metric_begin(out, name, "gauge", help), "", value);
}

static void put_load(fw_buffer *out, fw_server_state *shared) {
    const fw_service_settings *settings = &shared->service->settings;
    pthread_mutex_lock(&shared->lock);
    size_t connections = shared->client_count;
    pthread_mutex_unlock(&shared->lock);
    fw_pool_usage pool = fw_pool_usage_of(shared->pool);
    put_gauge(out, "http_connections", "Open connections.", connections);
    put_gauge(out, "http_connections_limit", "The option --max-connections.", shared->settings.max_connections);
    put_gauge(out, "queue_length", "Jobs that wait for a worker.", pool.queued);
    put_gauge(out, "queue_limit", "The option --queue.", settings->queue);
    put_gauge(out, "workers", "The option --workers.", settings->workers);
    /* Small jobs may run besides the workers. */
    put_gauge(out, "workers_busy", "Workers that have a job.", fw_min_size(pool.running, settings->workers));
}

static void put_by_cache(fw_metric metric, size_t of_meshes, size_t of_solvers) {
    fw_metric_put(metric, "cache=\"mesh\"", of_meshes);
    fw_metric_put(metric, "cache=\"solver\"", of_solvers);
}

static void put_caches(fw_buffer *out, const fw_service *service) {
    fw_cache_usage meshes = fw_cache_usage_of(service->meshes);
    fw_cache_usage solvers = fw_cache_usage_of(service->solvers);
    put_by_cache(fw_metric_begin(out, "cache_bytes", "gauge", "Memory that a cache holds."), meshes.bytes,
                 solvers.bytes);
    put_by_cache(fw_metric_begin(out, "cache_capacity_bytes", "gauge", "The options --mesh-cache and --solver-cache."),
                 service->settings.mesh_cache, service->settings.solver_cache);
    put_by_cache(fw_metric_begin(out, "cache_entries", "gauge", "Values that a cache holds."), meshes.entries,
                 solvers.entries);
    put_by_cache(fw_metric_begin(out, "cache_hits_total", "counter", "Look-ups that found their value."), meshes.hits,
                 solvers.hits);
    put_by_cache(fw_metric_begin(out, "cache_misses_total", "counter", "Look-ups that had to build their value."),
                 meshes.misses, solvers.misses);
    put_by_cache(fw_metric_begin(out, "cache_evictions_total", "counter", "Values dropped for lack of room."),
                 meshes.evictions, solvers.evictions);
}

static void put_memory_and_store(fw_buffer *out, const fw_service *service) {
    fw_store_usage store = fw_store_usage_of(service->store);
    put_gauge(out, "memory_used_bytes", "Memory that uploads, work and caches hold.", service->memory.used);
    put_gauge(out, "memory_limit_bytes", "The option --memory.", service->memory.limit);
    put_gauge(out, "process_resident_memory_bytes", "Resident memory of the process.", fw_resident_memory());
    put_gauge(out, "store_meshes", "Meshes in the store.", store.meshes);
    put_gauge(out, "store_bytes", "Size of the meshes in the store.", store.bytes);
    put_gauge(out, "store_quota_bytes", "The option --store-quota; 0 for none.", service->settings.store_quota);
}

void fw_write_metrics(fw_server_state *shared, fw_buffer *out) {
    char build[96];
    snprintf(build, sizeof build, "vector_path=\"%s\",version=\"" FW_VERSION "\"",
             FW_VECTOR_PATH_NAMES[shared->service->settings.vector_path]);
    fw_metric_put(fw_metric_begin(out, "build_info", "gauge", "Always 1; the labels describe the server."), build, 1);
    fw_traffic_put_metrics(out, &shared->traffic);
    put_load(out, shared);
    put_caches(out, shared->service);
    put_memory_and_store(out, shared->service);
    fw_metric_put(fw_metric_begin(out, "log_lines_dropped_total", "counter", "Lines that standard error did not take."),
                  "", fw_log_dropped_lines());
}
