/* The page /metrics. */
#ifndef FW_HTTP_SCRAPE_H
#define FW_HTTP_SCRAPE_H

#include "http/exchange.h"

/* On the network thread. */
void fw_write_metrics(fw_desk *desk, fw_buffer *out);

#endif
