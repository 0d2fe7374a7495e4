/* Sends a reply's stream. A worker makes the next piece while the network thread sends the one before it, so there are
 * never more than two, and a slow reader holds no worker. */
#ifndef FW_HTTP_STREAM_H
#define FW_HTTP_STREAM_H

#include "http/exchange.h"

/* Makes the first piece, on the request's worker, while a failure can still be answered with a status. */
bool fw_stream_begin(fw_exchange *exchange);

struct MHD_Response *fw_stream_response(fw_exchange *exchange);

#endif
