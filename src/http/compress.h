/* Whether a reply is worth compressing, and with what. */
#ifndef FW_HTTP_COMPRESS_H
#define FW_HTTP_COMPRESS_H

#include "http/exchange.h"

/* Packs the reply's body if it is asked for and worth it, and sets `reply_coding`. It runs on a worker. */
void fw_compress_reply(fw_exchange *exchange);

#endif
