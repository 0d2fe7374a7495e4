/* What a browser may do with a reply: which origins may read it (CORS), and what may run in it. */
#ifndef FW_HTTP_BROWSER_H
#define FW_HTTP_BROWSER_H

#include "http/exchange.h"

/* Whether a browser is asking leave to send a request from another origin. */
bool fw_is_preflight(const fw_exchange *exchange, const char *method);

/* Fails unless the origin is allowed. */
bool fw_admit_preflight(fw_exchange *exchange);

void fw_add_browser_headers(const fw_exchange *exchange, struct MHD_Response *response);

#endif
