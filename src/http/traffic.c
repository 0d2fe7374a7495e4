#include "http/traffic.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

/* Labels come from the table of routes, so no client can add a series. */
static void label_route(fw_route_traffic *totals) {
    const fw_route *route = totals->route;
    const char *name = !route                              ? "unmatched"
                       : route->path                       ? route->path
                       : strcmp(route->method, "GET") == 0 ? "static"
                                                           : "preflight";
    snprintf(totals->labels, sizeof totals->labels, "method=\"%s\",route=\"%s\"", route ? route->method : "other",
             name);
}

static fw_route_traffic *totals_of(fw_traffic *traffic, const fw_route *route) {
    for (size_t i = 0; i < traffic->route_count; i++)
        if (traffic->routes[i].route == route)
            return &traffic->routes[i];
    fw_route_traffic *totals = &traffic->routes[traffic->route_count++];
    totals->route = route;
    label_route(totals);
    return totals;
}

static void add_status(fw_route_traffic *totals, unsigned status) {
    for (size_t i = 0; i < FW_MAX_STATUSES; i++) {
        if (totals->by_status[i].requests == 0 || totals->by_status[i].status == status) {
            totals->by_status[i].status = status;
            totals->by_status[i].requests++;
            return;
        }
    }
}

static void add_stage(fw_traffic *traffic, fw_bytes name, size_t microseconds) {
    size_t i = 0;
    while (i < traffic->stage_count && !fw_equals_ignoring_case(name, traffic->stages[i].name))
        i++;
    if (i == FW_MAX_STAGES)
        return;
    fw_stage_traffic *stage = &traffic->stages[i];
    if (i == traffic->stage_count) {
        snprintf(stage->name, sizeof stage->name, "%.*s", (int)name.size, name.data);
        traffic->stage_count++;
    }
    fw_histogram_add(&stage->durations, microseconds);
}

/* From text such as "decode;dur=0.125, solve;dur=12.000". */
static void add_stages(fw_traffic *traffic, const char *timing) {
    for (fw_bytes rest = fw_bytes_of(timing); rest.size > 0;) {
        fw_bytes entry = fw_trim(fw_next_piece(&rest, ','));
        fw_bytes name = fw_next_piece(&entry, ';');
        fw_next_piece(&entry, '=');
        size_t milliseconds = strtoul(fw_next_piece(&entry, '.').data, NULL, 10);
        if (entry.size == 3)
            add_stage(traffic, name, 1000 * milliseconds + strtoul(entry.data, NULL, 10));
    }
}

void fw_traffic_add(fw_traffic *traffic, const fw_outcome *outcome) {
    fw_route_traffic *totals = totals_of(traffic, outcome->route);
    add_status(totals, outcome->status);
    totals->abandoned += outcome->is_abandoned;
    totals->bytes_in += outcome->bytes_in;
    totals->bytes_out += outcome->bytes_out;
    fw_histogram_add(&totals->durations, outcome->microseconds);
    if (outcome->had_worker)
        add_stage(traffic, fw_bytes_of("queue"), outcome->queue_microseconds);
    add_stages(traffic, outcome->timing);
}

static void put_statuses(fw_metric metric, const fw_route_traffic *totals) {
    for (size_t i = 0; i < FW_MAX_STATUSES && totals->by_status[i].requests > 0; i++) {
        char labels[sizeof totals->labels + 32];
        snprintf(labels, sizeof labels, "%s,status=\"%u\"", totals->labels, totals->by_status[i].status);
        fw_metric_put(metric, labels, totals->by_status[i].requests);
    }
}

void fw_traffic_put_metrics(fw_buffer *out, const fw_traffic *traffic) {
    const fw_route_traffic *routes = traffic->routes;
    fw_metric metric = fw_metric_begin(out, "http_requests_total", "counter", "Requests that have ended.");
    for (size_t i = 0; i < traffic->route_count; i++)
        put_statuses(metric, &routes[i]);
    metric = fw_metric_begin(out, "http_requests_abandoned_total", "counter",
                             "Requests whose client left, or was cut off, before the end of the reply.");
    for (size_t i = 0; i < traffic->route_count; i++)
        fw_metric_put(metric, routes[i].labels, routes[i].abandoned);
    metric = fw_metric_begin(out, "http_received_bytes_total", "counter", "Bytes of request bodies.");
    for (size_t i = 0; i < traffic->route_count; i++)
        fw_metric_put(metric, routes[i].labels, routes[i].bytes_in);
    metric = fw_metric_begin(out, "http_sent_bytes_total", "counter", "Bytes of reply bodies.");
    for (size_t i = 0; i < traffic->route_count; i++)
        fw_metric_put(metric, routes[i].labels, routes[i].bytes_out);
    metric = fw_metric_begin(out, "http_request_duration_seconds", "histogram",
                             "Time from a request's headers to the end of its reply.");
    for (size_t i = 0; i < traffic->route_count; i++)
        fw_metric_put_histogram(metric, routes[i].labels, &routes[i].durations);
    metric = fw_metric_begin(out, "stage_duration_seconds", "histogram",
                             "Time in the queue and in each stage of Server-Timing.");
    for (size_t i = 0; i < traffic->stage_count; i++) {
        char labels[sizeof traffic->stages[i].name + 16];
        snprintf(labels, sizeof labels, "stage=\"%s\"", traffic->stages[i].name);
        fw_metric_put_histogram(metric, labels, &traffic->stages[i].durations);
    }
}
