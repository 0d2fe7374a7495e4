/* Whether a reply is worth compressing, and with what. */
#ifndef FW_HTTP_COMPRESS_H
#define FW_HTTP_COMPRESS_H

#include "http/exchange.h"

/* What the Accept-Encoding headers say. */
typedef struct fw_coding_wishes {
    double quality[FW_CODING_COUNT], other_quality;
    bool is_stock; /* it names deflate, as the lists do that browsers and libraries send unasked */
} fw_coding_wishes;

fw_coding_wishes fw_no_coding_wishes(void);

/* Adds the value of one header. */
void fw_add_coding_wishes(fw_coding_wishes *self, const char *value);

fw_coding fw_favourite_coding(const fw_coding_wishes *self);

/* Packs the reply's body if it is asked for and worth it, and sets `reply_coding`. It runs on a worker. */
void fw_compress_reply(fw_exchange *exchange);

#endif
