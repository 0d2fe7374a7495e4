/* Under steady load, a request that needs much of the memory would never find it free. So when one is refused, memory
 * is kept clear for its retry. There is one reservation at a time, and only the network thread touches it. */
#ifndef FW_HTTP_RESERVATION_H
#define FW_HTTP_RESERVATION_H

#include "http/exchange.h"

/* Before a request takes memory: gives it the reservation, if it is the one that is awaited. */
void fw_reservation_claim(fw_exchange *exchange, size_t body_size);

/* Once a request's outcome is known: makes, renews or ends the reservation. */
void fw_reservation_settle(fw_exchange *exchange);

/* When a request is over, answered or not: ends the reservation if it still holds it. */
void fw_reservation_release(fw_exchange *exchange);

#endif
