/* The page /metrics. */
#ifndef FW_HTTP_SCRAPE_H
#define FW_HTTP_SCRAPE_H

#include "http/state.h"

/* On the network thread. */
void fw_write_metrics(fw_server_state *shared, fw_buffer *out);

#endif
