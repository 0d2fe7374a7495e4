/* The HTTP server. One network thread moves bytes, and the pool does everything else. */
#ifndef FW_HTTP_SERVER_H
#define FW_HTTP_SERVER_H

#include <signal.h>

#include "http/settings.h"
#include "runtime/pool.h"
#include "service/service.h"

typedef struct fw_server fw_server;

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
