#include "runtime/metrics.h"

#define PREFIX "facewarp_"

static const size_t BOUND_MICROSECONDS[FW_HISTOGRAM_BOUNDS] = {
    250,    500,     1000,    2500,    5000,     10000,    25000,    50000,     100000,   250000,
    500000, 1000000, 2500000, 5000000, 10000000, 30000000, 60000000, 120000000, 300000000};

void fw_histogram_add(fw_histogram *histogram, size_t microseconds) {
    size_t bucket = 0;
    while (bucket < FW_HISTOGRAM_BOUNDS && microseconds > BOUND_MICROSECONDS[bucket])
        bucket++;
    histogram->counts[bucket]++;
    histogram->microseconds += microseconds;
}

fw_metric fw_metric_begin(fw_buffer *out, const char *name, const char *type, const char *help) {
    fw_buffer_printf(out, "# HELP " PREFIX "%s %s\n# TYPE " PREFIX "%s %s\n", name, help, name, type);
    return (fw_metric){out, name};
}

void fw_metric_put(fw_metric metric, const char *labels, size_t value) {
    fw_buffer_printf(metric.out, labels[0] ? PREFIX "%s{%s} %zu\n" : PREFIX "%s%s %zu\n", metric.name, labels, value);
}

void fw_metric_put_histogram(fw_metric metric, const char *labels, const fw_histogram *histogram) {
    size_t count = 0;
    for (size_t i = 0; i < FW_HISTOGRAM_BOUNDS; i++) {
        count += histogram->counts[i];
        fw_buffer_printf(metric.out, PREFIX "%s_bucket{%s,le=\"%g\"} %zu\n", metric.name, labels,
                         (double)BOUND_MICROSECONDS[i] / 1e6, count);
    }
    count += histogram->counts[FW_HISTOGRAM_BOUNDS];
    fw_buffer_printf(metric.out, PREFIX "%s_bucket{%s,le=\"+Inf\"} %zu\n", metric.name, labels, count);
    fw_buffer_printf(metric.out, PREFIX "%s_sum{%s} %zu.%06zu\n", metric.name, labels,
                     histogram->microseconds / 1000000, histogram->microseconds % 1000000);
    fw_buffer_printf(metric.out, PREFIX "%s_count{%s} %zu\n", metric.name, labels, count);
}
