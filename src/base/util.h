/* Small things that every layer uses. */
#ifndef FW_BASE_UTIL_H
#define FW_BASE_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define FW_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define FW_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define FW_INLINE static inline __attribute__((always_inline))

#define FW_KIB ((size_t)1024)
#define FW_MIB (1024 * FW_KIB)
#define FW_GIB (1024 * FW_MIB)

/* An index that refers to nothing. */
#define FW_NONE UINT32_MAX

/* Borrowed bytes, with no terminating NUL. */
typedef struct fw_bytes {
    const char *data;
    size_t size;
} fw_bytes;

static inline fw_bytes fw_bytes_of(const char *text) {
    return (fw_bytes){text, strlen(text)};
}

static inline fw_bytes fw_bytes_between(const char *begin, const char *end) {
    return (fw_bytes){begin, (size_t)(end - begin)};
}

static inline fw_bytes fw_bytes_from(fw_bytes bytes, size_t offset) {
    return (fw_bytes){bytes.data + offset, bytes.size - offset};
}

static inline size_t fw_min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t fw_max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t fw_divide_up(size_t count, size_t divisor) {
    return (count + divisor - 1) / divisor;
}

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double fw_min(double a, double b) {
    return a < b ? a : b;
}

static inline double fw_max(double a, double b) {
    return a > b ? a : b;
}

static inline double fw_clamp(double value, double low, double high) {
    return fw_min(fw_max(value, low), high);
}

/* 0 up to 0, 1 from 1, and level at both ends. */
static inline double fw_smoothstep(double value) {
    double u = fw_clamp(value, 0, 1);
    return u * u * (3 - 2 * u);
}

/* The same from `low` to `high`. */
static inline double fw_ramp(double value, double low, double high) {
    return fw_smoothstep((value - low) / (high - low));
}

/* Seconds on a clock that never goes back. */
static inline double fw_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
