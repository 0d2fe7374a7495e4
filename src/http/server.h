/* The HTTP server. One network thread moves bytes, and the pool does everything else. */
#ifndef FW_HTTP_SERVER_H
#define FW_HTTP_SERVER_H

#include <signal.h>

#include "http/origins.h"
#include "runtime/pool.h"
#include "service/service.h"

typedef struct fw_server fw_server;

typedef struct fw_server_settings {
    const char *host;
    size_t port; /* 0 takes any free one */
    size_t max_connections;
    size_t idle_timeout;                   /* seconds */
    size_t min_rate;                       /* bytes a second */
    size_t shutdown_delay;                 /* seconds */
    size_t shutdown_grace;                 /* seconds */
    const char *token, *token_file;        /* at most one */
    bool is_open;                          /* may listen beyond loopback without a token */
    const char *tls_certificate, *tls_key; /* paths; NULL for plain HTTP */
    fw_origins cors_origins;
} fw_server_settings;

/* Releasing the arena stops the server: it refuses new work, and cancels what has not ended. */
fw_server *fw_server_start(fw_context *ctx, fw_arena *arena, const fw_server_settings *settings, fw_service *service,
                           fw_pool *pool);

/* Fails /readyz and serves on for the shutdown delay. Then refuses new work, and waits out the grace for what is open.
 * Any of the signals, which must be blocked, ends the waiting. */
void fw_server_drain(fw_server *server, const sigset_t *signals);

/* Such as "http://127.0.0.1:8080". */
const char *fw_server_url(const fw_server *server);

/* Whether other machines may reach it, and need no token. */
bool fw_server_is_exposed(const fw_server *server);

#endif
