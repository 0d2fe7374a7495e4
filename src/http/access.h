/* Who may use the API: whoever has the token, if there is one, and no page of another site without leave. */
#ifndef FW_HTTP_ACCESS_H
#define FW_HTTP_ACCESS_H

#include "http/exchange.h"

/* Judges by the headers alone. The exchange need not have a route. */
bool fw_check_access(fw_exchange *exchange);

/* The value of WWW-Authenticate for a 401. */
const char *fw_challenge(const fw_exchange *exchange);

#endif
