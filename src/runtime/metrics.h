/* Prometheus's text format. Names, help and labels are the program's own, never a user's, so nothing is escaped. */
#ifndef FW_RUNTIME_METRICS_H
#define FW_RUNTIME_METRICS_H

#include "base/buffer.h"

#define FW_METRICS_MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

enum {
    FW_HISTOGRAM_BOUNDS = 19
};

/* Of times, from 0.25 ms to 5 minutes. Starts as {0}. Not safe between threads. */
typedef struct fw_histogram {
    size_t counts[FW_HISTOGRAM_BOUNDS + 1];
    size_t microseconds;
} fw_histogram;

void fw_histogram_add(fw_histogram *histogram, size_t microseconds);

/* A metric whose samples are being written. */
typedef struct fw_metric {
    fw_buffer *out;
    const char *name;
} fw_metric;

/* `name` gets "facewarp_" in front. `type` is "counter", "gauge" or "histogram". */
fw_metric fw_metric_begin(fw_buffer *out, const char *name, const char *type, const char *help);

/* `labels` is as between the braces, and may be empty. */
void fw_metric_put(fw_metric metric, const char *labels, size_t value);

/* In seconds. It must have a label. */
void fw_metric_put_histogram(fw_metric metric, const char *labels, const fw_histogram *histogram);

#endif
