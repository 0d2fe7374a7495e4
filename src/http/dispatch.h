/* Takes an exchange through its steps: headers, body, queue, worker and reply. */
#ifndef FW_HTTP_DISPATCH_H
#define FW_HTTP_DISPATCH_H

#include "http/exchange.h"

/* libmicrohttpd's callbacks; their first argument is the shared state. */
enum MHD_Result fw_exchange_advance(void *shared, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload, size_t *upload_size,
                                    void **state);
void fw_exchange_end(void *argument, struct MHD_Connection *connection, void **state,
                     enum MHD_RequestTerminationCode reason);

#endif
