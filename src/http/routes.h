/* Which request goes where. */
#ifndef FW_HTTP_ROUTES_H
#define FW_HTTP_ROUTES_H

#include "http/files.h"
#include "http/route.h"

typedef struct fw_route_match {
    const fw_route *route;
    const fw_file *file; /* if the path is a file's */
    const char *id;      /* points into the path */
    char allowed[48];    /* the path's methods, for Allow */
} fw_route_match;

bool fw_find_route(fw_context *ctx, const char *method, const char *path, fw_route_match *match);

#endif
