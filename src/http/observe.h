/* What is told of each request: its id, its line in the log and its part in the metrics. All on the network thread. */
#ifndef FW_HTTP_OBSERVE_H
#define FW_HTTP_OBSERVE_H

#include "base/util.h"

#define FW_REQUEST_ID_HEADER "X-Request-Id"

typedef struct fw_observation {
    char id[128 + 1];
    char method[24], path[256]; /* cut if they are longer */
    double started_at;
    unsigned status;  /* 0 until there is a reply */
    size_t body_size; /* of a reply that is not streamed */
    size_t streamed;  /* bytes so far */
    bool has_stream_failed;
} fw_observation;

struct fw_exchange;

void fw_observe_begin(struct fw_exchange *exchange, const char *method, const char *path);

/* `is_complete` if the whole reply went out. A worker may still be making a stream's piece. */
void fw_observe_end(struct fw_exchange *exchange, bool is_complete);

#endif
