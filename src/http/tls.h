/* The certificate and key with which libmicrohttpd serves HTTPS. */
#ifndef FW_HTTP_TLS_H
#define FW_HTTP_TLS_H

#include "base/arena.h"

/* GnuTLS's defaults still take TLS 1.0 and 1.1. */
#define FW_TLS_PRIORITIES "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"

/* PEM texts. {0} means plain HTTP. */
typedef struct fw_tls_identity {
    char *certificate, *key;
} fw_tls_identity;

/* Reads and checks both files, since libmicrohttpd would not say what is wrong with them. Both paths may be NULL. */
bool fw_tls_load(fw_context *ctx, fw_arena *arena, const char *certificate_path, const char *key_path,
                 fw_tls_identity *identity);

#endif
