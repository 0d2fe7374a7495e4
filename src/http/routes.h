/* Which request goes where. */
#ifndef FW_HTTP_ROUTES_H
#define FW_HTTP_ROUTES_H

#include "http/files.h"
#include "service/service.h"

struct fw_desk;

/* An answer that the network thread gives even when every worker is busy. */
typedef struct fw_page {
    const char *media_type;
    fw_bytes (*content)(void);
    void (*write)(struct fw_desk *desk, fw_buffer *out); /* in place of content that never changes */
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

typedef struct fw_route_match {
    const fw_route *route;
    const fw_file *file; /* if the path is a file's */
    const char *id;      /* points into the path */
    char allowed[48];    /* the path's methods, for Allow */
} fw_route_match;

bool fw_find_route(fw_context *ctx, const char *method, const char *path, fw_route_match *match);

#endif
