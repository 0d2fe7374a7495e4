#include "http/routes.h"

#include "base/text.h"
#include "http/embed.h"
#include "http/scrape.h"
#include "service/operations.h"

FW_EMBED(openapi_json, "openapi.json")

static fw_bytes status_ok(void) {
    return fw_bytes_of("{\"status\":\"ok\"}\n");
}

#define OPERATION_ROUTE(run, name) {"POST", "/v1/" name, .operation = &(run), .body_part = FW_REQUEST_PART},

static const fw_route ROUTES[] = {
    FW_OPERATIONS(OPERATION_ROUTE) /* and then the rest: */
    {"POST", "/v1/meshes", .operation = &FW_STORE_MESH, .body_part = "mesh"},
    {"GET", "/v1/meshes", .operation = &FW_LIST_MESHES},
    {"GET", "/v1/meshes/{id}", .operation = &FW_GET_MESH},
    {"DELETE", "/v1/meshes/{id}", .operation = &FW_DELETE_MESH},
    {"GET", "/v1/info", .operation = &FW_SERVER_INFO},
    {"GET", "/v1/openapi.json", .page = {"application/json", .content = openapi_json}, .is_public = true},
    {"GET", "/healthz", .page = {"application/json", .content = status_ok}, .is_public = true,
     .answers_while_stopping = true, .is_polled = true},
    {"GET", "/readyz", .page = {"application/json", .content = status_ok}, .is_public = true,
     .fails_while_draining = true, .is_polled = true},
    {"GET", "/metrics", .page = {FW_METRICS_MEDIA_TYPE, .write = fw_write_metrics}, .answers_while_stopping = true,
     .is_polled = true},
};

_Static_assert(FW_LENGTH(ROUTES) + 3 <= FW_MAX_ROUTES, "files, preflights and unmatched requests are counted too");

static const fw_route FILE_ROUTE = {.method = "GET", .is_public = true};

static bool matches_path(const fw_route *route, const char *path, const char **id) {
    size_t fixed = strcspn(route->path, "{");
    if (!route->path[fixed])
        return strcmp(route->path, path) == 0;
    if (strncmp(route->path, path, fixed) != 0 || !path[fixed] || strchr(path + fixed, '/'))
        return false;
    *id = path + fixed;
    return true;
}

static void offer_route(const fw_route *route, const char *method, fw_route_match *match) {
    bool is_get = strcmp(route->method, "GET") == 0;
    fw_list_append(match->allowed, sizeof match->allowed, is_get ? "GET, HEAD" : route->method);
    if (strcmp(route->method, method) == 0 || (is_get && strcmp(method, "HEAD") == 0))
        match->route = route;
}

bool fw_find_route(fw_context *ctx, const char *method, const char *path, fw_route_match *match) {
    *match = (fw_route_match){.file = fw_find_file(path)};
    if (match->file)
        offer_route(&FILE_ROUTE, method, match);
    for (const fw_route *route = ROUTES; route < ROUTES + FW_LENGTH(ROUTES); route++)
        if (matches_path(route, path, &match->id))
            offer_route(route, method, match);
    if (!match->allowed[0])
        return fw_fail(ctx, FW_ERROR_NOT_FOUND, "there is no route %.200s; /docs and /v1/openapi.json list them", path);
    return match->route ||
           fw_fail(ctx, FW_ERROR_METHOD_NOT_ALLOWED, "%.200s takes %s, not %.20s", path, match->allowed, method);
}
