/* What a request can be sent to. */
#ifndef FW_HTTP_ROUTE_H
#define FW_HTTP_ROUTE_H

#include "service/service.h"

struct fw_server_state;

/* An answer that the network thread gives even when every worker is busy. */
typedef struct fw_page {
    const char *media_type;
    fw_bytes (*content)(void);
    void (*write)(struct fw_server_state *shared, fw_buffer *out); /* in place of content that never changes */
} fw_page;

typedef struct fw_route {
    const char *method; /* GET answers HEAD too */
    const char *path;   /* may end in {id} */
    const fw_operation *operation;
    const char *body_part; /* the part that a body becomes, unless it is multipart; NULL if it takes none */
    fw_page page;          /* if there is no operation */
    bool is_public;        /* needs no token, and any page may ask for it */
    bool answers_while_stopping;
    bool fails_while_draining;
    bool is_polled; /* by probes or scrapers, which would flood the log */
} fw_route;

#endif
