/* How the server listens, and whom it lets in. */
#ifndef FW_HTTP_SETTINGS_H
#define FW_HTTP_SETTINGS_H

#include "http/origins.h"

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

#endif
