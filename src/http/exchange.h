/* One request and its reply. The network thread owns it, except while its connection is suspended for a worker.
 * While a reply is streamed, the worker that makes a piece has the context, the stream and that piece. */
#ifndef FW_HTTP_EXCHANGE_H
#define FW_HTTP_EXCHANGE_H

#include <microhttpd.h>

#include "http/coding.h"
#include "http/routes.h"
#include "http/state.h"

typedef enum fw_exchange_state {
    FW_EXCHANGE_RECEIVING,
    FW_EXCHANGE_RECEIVED,
    FW_EXCHANGE_DONE /* the reply or the error is there */
} fw_exchange_state;

typedef enum fw_piece_state {
    FW_PIECE_NONE, /* none will come: the stream has ended or failed */
    FW_PIECE_ORDERED,
    FW_PIECE_READY
} fw_piece_state;

/* A streamed reply on its way out. */
typedef struct fw_outflow {
    fw_buffer current, next;
    size_t sent; /* of the current piece */
    size_t made; /* of the whole stream */
    /* The shared lock guards the rest. */
    fw_piece_state next_state;
    bool is_awaited;   /* the connection is suspended until the next piece is made */
    bool is_abandoned; /* the connection is gone, and the worker releases the exchange */
} fw_outflow;

/* For the log and the metrics: see observe.h. */
typedef struct fw_observation {
    char id[128 + 1];
    char method[24], path[256]; /* cut if they are longer */
    double started_at;
    unsigned status;  /* 0 until there is a reply */
    size_t body_size; /* of a reply that is not streamed */
    size_t streamed;  /* bytes so far */
    bool has_stream_failed;
} fw_observation;

typedef struct fw_exchange {
    fw_server_state *shared;
    struct MHD_Connection *connection;
    LIST_ENTRY(fw_exchange) link;
    fw_exchange_state state;
    fw_route_match match;
    fw_client *client; /* may be NULL */
    fw_budget budget;
    fw_context ctx;
    fw_arena arena;
    fw_buffer body;
    size_t stated_size; /* its Content-Length, which outlasts the body */
    size_t declared, received;
    fw_coding body_coding, reply_coding;
    bool takes_interim_replies;
    bool is_with_worker, is_client_gone; /* the shared lock guards these two */
    bool is_past_limit;                  /* of connections, so this one is closed afterwards */
    bool is_preflight;
    bool has_unknown_coding;
    bool has_failed;
    bool has_unread_body;
    bool awaits_place; /* its work turned out large, and must queue as such */
    fw_job job;
    double queued_at, queue_seconds;
    fw_reply reply;
    fw_outflow outflow;
    fw_observation observation;
} fw_exchange;

/* Frees the body, and lets other uploads have its place. */
void fw_exchange_drop_body(fw_exchange *self);

/* For whichever of the connection and the worker is the last to need the exchange. */
void fw_exchange_release(fw_exchange *self);

/* A request header, or NULL. */
static inline const char *fw_exchange_header(const fw_exchange *exchange, const char *name) {
    return MHD_lookup_connection_value(exchange->connection, MHD_HEADER_KIND, name);
}

#endif
