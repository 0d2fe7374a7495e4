/* What the network thread, the workers and all exchanges share. */
#ifndef FW_HTTP_STATE_H
#define FW_HTTP_STATE_H

#include <pthread.h>
#include <sys/queue.h>

#include "http/linger.h"
#include "http/settings.h"
#include "http/token.h"
#include "http/traffic.h"
#include "runtime/pool.h"

struct fw_exchange;

/* See reservation.h. */
typedef struct fw_reservation {
    /* A retry is known by these two. */
    const fw_route *route; /* NULL while nothing is reserved */
    size_t body_size;
    const struct fw_exchange *holder; /* the retry, while it is open */
    size_t size;
    double began, awaited_until;
    double rests_until; /* other large work has the memory for three times as long */
} fw_reservation;

typedef struct fw_client fw_client;

typedef struct fw_server_state {
    fw_service *service;
    fw_pool *pool;
    fw_linger *linger;
    fw_server_settings settings;
    fw_token token;
    atomic_size_t declared_bytes; /* of the bodies that are in memory or on their way */
    fw_reservation reservation;
    pthread_mutex_t lock;
    LIST_HEAD(, fw_client) clients;
    size_t client_count;
    LIST_HEAD(, fw_exchange) open;
    size_t working;          /* exchanges that a worker has, or will have */
    atomic_bool is_draining; /* /readyz fails, and no connection is kept alive */
    atomic_bool is_stopping; /* new requests are refused */
    bool is_closed;          /* no more work is started at all */
    fw_traffic traffic;
} fw_server_state;

#endif
