/* Watches the open connections for what libmicrohttpd does not see: a client that leaves while its job runs, and one
 * that holds a connection by dripping bytes. */
#ifndef FW_HTTP_CLIENTS_H
#define FW_HTTP_CLIENTS_H

#include "http/exchange.h"

/* libmicrohttpd takes this many connections past the limit, so that they can be answered instead of left hanging. */
#define FW_SPARE_CONNECTIONS 64

/* Starts the thread that watches. It ends with the arena. */
bool fw_watch_clients(fw_context *ctx, fw_arena *arena, fw_server_state *shared);

/* libmicrohttpd's callback; its argument is the shared state. */
void fw_note_connection(void *argument, struct MHD_Connection *connection, void **state,
                        enum MHD_ConnectionNotificationCode event);

/* These two need the shared lock. */
void fw_client_begin(fw_exchange *exchange);
void fw_client_end(fw_exchange *exchange);

/* Fails if the exchange's connection is past the limit and no idle one could make room for it. */
bool fw_check_room(fw_exchange *exchange);

#endif
