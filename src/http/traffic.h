/* Totals of the requests that have ended. The network thread alone adds to them and reads them, so they take no lock.
 */
#ifndef FW_HTTP_TRAFFIC_H
#define FW_HTTP_TRAFFIC_H

#include "http/route.h"
#include "runtime/metrics.h"

/* Each is well above what the server has. */
enum {
    FW_MAX_ROUTES = 32,
    FW_MAX_STATUSES = 32,
    FW_MAX_STAGES = 32
};

typedef struct fw_route_traffic {
    const fw_route *route;
    char labels[96];
    struct {
        unsigned status;
        size_t requests;
    } by_status[FW_MAX_STATUSES];
    size_t abandoned, bytes_in, bytes_out;
    fw_histogram durations;
} fw_route_traffic;

typedef struct fw_stage_traffic {
    char name[24];
    fw_histogram durations;
} fw_stage_traffic;

typedef struct fw_traffic {
    fw_route_traffic routes[FW_MAX_ROUTES];
    fw_stage_traffic stages[FW_MAX_STAGES];
    size_t route_count, stage_count;
} fw_traffic;

/* How a request went. */
typedef struct fw_outcome {
    const fw_route *route; /* NULL if none matched */
    unsigned status;
    bool is_abandoned;
    bool had_worker;
    size_t bytes_in, bytes_out;
    size_t microseconds, queue_microseconds;
    const char *timing; /* as in a reply */
} fw_outcome;

void fw_traffic_add(fw_traffic *traffic, const fw_outcome *outcome);

void fw_traffic_put_metrics(fw_buffer *out, const fw_traffic *traffic);

#endif
