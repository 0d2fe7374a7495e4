/* What is told of each request: its id, its line in the log and its part in the metrics. All on the network thread. */
#ifndef FW_HTTP_OBSERVE_H
#define FW_HTTP_OBSERVE_H

#include "http/exchange.h"

#define FW_REQUEST_ID_HEADER "X-Request-Id"

void fw_observe_begin(fw_exchange *exchange, const char *method, const char *path);

/* `is_complete` if the whole reply went out. A worker may still be making a stream's piece. */
void fw_observe_end(fw_exchange *exchange, bool is_complete);

#endif
