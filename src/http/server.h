/* The HTTP server. One network thread moves bytes, and the pool does everything else. */
#ifndef FW_HTTP_SERVER_H
#define FW_HTTP_SERVER_H

#include "http/origins.h"
#include "runtime/pool.h"
#include "service/service.h"

typedef struct fw_server fw_server;

typedef struct fw_server_settings {
    const char *host;
    size_t port; /* 0 takes any free one */
    size_t max_connections;
    size_t idle_timeout;   /* seconds */
    size_t min_rate;       /* bytes a second */
    size_t shutdown_grace; /* seconds */
    fw_origins cors_origins;
} fw_server_settings;

/* Releasing the arena stops the server: it refuses new work, and cancels what has not ended within the grace. */
fw_server *fw_server_start(fw_context *ctx, fw_arena *arena, const fw_server_settings *settings, fw_service *service,
                           fw_pool *pool);

/* Such as "http://127.0.0.1:8080". */
const char *fw_server_url(const fw_server *server);

#endif
