/* From HTTP's headers, query and body to the service's request. */
#ifndef FW_HTTP_REQUEST_H
#define FW_HTTP_REQUEST_H

#include "http/exchange.h"

bool fw_request_has_body(const fw_exchange *exchange);

/* Refuses what the headers alone rule out, and makes room for the body. */
bool fw_request_admit(fw_exchange *exchange);

/* Fails if a body of this size is too large for the route. */
bool fw_request_check_size(fw_exchange *exchange, size_t size);

/* Unpacks and splits the body, so it runs on a worker. */
bool fw_request_assemble(fw_exchange *exchange, fw_request *request);

#endif
