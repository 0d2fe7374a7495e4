/* From the service's reply, or its error, to an HTTP response. */
#ifndef FW_HTTP_RESPOND_H
#define FW_HTTP_RESPOND_H

#include "http/exchange.h"

enum MHD_Result fw_respond(fw_exchange *exchange);

#endif
