/* What this server is, and what it allows. */
#include "formats/json/writer.h"
#include "formats/mesh_file.h"
#include "service/call.h"
#include "service/operations.h"

static void put_limits(fw_buffer *out, const fw_service_settings *settings) {
    fw_json_open(out, "limits", '{');
    fw_json_put_count(out, "max_body", settings->max_body);
    fw_json_put_count(out, "max_json", settings->limits.json_bytes);
    fw_json_put_count(out, "max_json_depth", settings->limits.json_depth);
    fw_json_put_count(out, "max_vertices", settings->limits.vertices);
    fw_json_put_count(out, "max_landmarks", settings->limits.landmarks);
    fw_json_put_count(out, "queue", settings->queue);
    fw_json_put_count(out, "job_timeout", settings->job_timeout);
    for (size_t i = 0; i < FW_LENGTH(settings->caller_limits) && settings->caller_limits[i].name; i++)
        fw_json_put_count(out, settings->caller_limits[i].name, settings->caller_limits[i].value);
    fw_buffer_putc(out, '}');
}

static void put_memory(fw_buffer *out, const fw_budget *memory) {
    fw_json_open(out, "memory", '{');
    fw_json_put_count(out, "limit", memory->limit);
    fw_json_put_count(out, "used", memory->used);
    fw_json_put_count(out, "peak", memory->peak);
    fw_buffer_putc(out, '}');
}

static void put_store(fw_buffer *out, const fw_service *service) {
    fw_store_usage usage = fw_store_usage_of(service->store);
    fw_json_open(out, "store", '{');
    fw_json_put_count(out, "meshes", usage.meshes);
    fw_json_put_count(out, "bytes", usage.bytes);
    fw_json_put_count(out, "quota", service->settings.store_quota);
    fw_json_put_count(out, "expiry", service->settings.store_expiry);
    fw_buffer_putc(out, '}');
}

static void put_cache(fw_buffer *out, const char *key, fw_cache *cache, size_t capacity) {
    fw_cache_usage usage = fw_cache_usage_of(cache);
    fw_json_open(out, key, '{');
    fw_json_put_count(out, "capacity", capacity);
    fw_json_put_count(out, "bytes", usage.bytes);
    fw_json_put_count(out, "entries", usage.entries);
    fw_json_put_count(out, "hits", usage.hits);
    fw_json_put_count(out, "misses", usage.misses);
    fw_json_put_count(out, "evictions", usage.evictions);
    fw_buffer_putc(out, '}');
}

static bool run(fw_call *call) {
    const fw_service_settings *settings = &call->service->settings;
    fw_buffer *out = &call->reply->body;
    call->reply->media_type = "application/json";
    fw_buffer_putc(out, '{');
    fw_json_put_string(out, "version", FW_VERSION);
    fw_json_put_string(out, "vector_path", FW_VECTOR_PATH_NAMES[settings->vector_path]);
    fw_json_put_count(out, "workers", settings->workers);
    fw_json_put_count(out, "store_format", FW_STORE_FORMAT);
    fw_json_open(out, "kernels", '[');
    for (const char *const *name = FW_KERNEL_NAMES; *name; name++)
        fw_json_put_string(out, NULL, *name);
    fw_buffer_putc(out, ']');
    fw_json_open(out, "formats", '[');
    for (size_t i = 0; i < FW_FORMAT_COUNT; i++)
        fw_json_put_string(out, NULL, fw_format_info_of((fw_format)i)->name);
    fw_buffer_putc(out, ']');
    put_limits(out, settings);
    put_memory(out, &call->service->memory);
    if (call->service->store)
        put_store(out, call->service);
    put_cache(out, "solver_cache", call->service->solvers, settings->solver_cache);
    put_cache(out, "mesh_cache", call->service->meshes, settings->mesh_cache);
    fw_buffer_puts(out, "}\n");
    return true;
}

static const fw_field FIELDS[] = {{0}};

const fw_operation FW_SERVER_INFO = {FIELDS, .run = run, .never_warns = true};
