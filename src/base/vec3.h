/* Points and directions in space. An array of them is laid out as x y z doubles. */
#ifndef FW_BASE_VEC3_H
#define FW_BASE_VEC3_H

#include <math.h>

#include "base/util.h"

/* Larger coordinates are refused: they would overflow a float, or a double once multiplied. The limit is itself a
 * float, so that none within it is rounded past it in a binary file. */
#define FW_MAX_COORDINATE ((double)1e30F)

typedef union fw_vec3 {
    struct {
        double x, y, z;
    };
    double axis[3];
} fw_vec3;

static inline fw_vec3 fw_vec(double x, double y, double z) {
    return (fw_vec3){{x, y, z}};
}

static inline fw_vec3 fw_add(fw_vec3 a, fw_vec3 b) {
    return fw_vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline fw_vec3 fw_sub(fw_vec3 a, fw_vec3 b) {
    return fw_vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline fw_vec3 fw_scale(fw_vec3 a, double factor) {
    return fw_vec(a.x * factor, a.y * factor, a.z * factor);
}

static inline fw_vec3 fw_add_scaled(fw_vec3 a, fw_vec3 b, double factor) {
    return fw_add(a, fw_scale(b, factor));
}

static inline double fw_dot(fw_vec3 a, fw_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline fw_vec3 fw_cross(fw_vec3 a, fw_vec3 b) {
    return fw_vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double fw_length2(fw_vec3 a) {
    return fw_dot(a, a);
}

static inline double fw_length(fw_vec3 a) {
    return sqrt(fw_length2(a));
}

static inline double fw_distance2(fw_vec3 a, fw_vec3 b) {
    return fw_length2(fw_sub(a, b));
}

static inline double fw_distance(fw_vec3 a, fw_vec3 b) {
    return sqrt(fw_distance2(a, b));
}

/* The zero vector stays zero. */
static inline fw_vec3 fw_normalize(fw_vec3 a) {
    double length = fw_length(a);
    return length > 0 ? fw_scale(a, 1 / length) : a;
}

static inline fw_vec3 fw_perpendicular_to(fw_vec3 unit) {
    return fw_normalize(fw_cross(unit, fabs(unit.x) < 0.5 ? fw_vec(1, 0, 0) : fw_vec(0, 1, 0)));
}

static inline bool fw_is_zero(fw_vec3 a) {
    return a.x == 0 && a.y == 0 && a.z == 0;
}

static inline bool fw_equal(fw_vec3 a, fw_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* False for NaN too. */
static inline bool fw_is_in_range(fw_vec3 a) {
    return fabs(a.x) <= FW_MAX_COORDINATE && fabs(a.y) <= FW_MAX_COORDINATE && fabs(a.z) <= FW_MAX_COORDINATE;
}

/* Normal to the triangle, and twice as long as its area. */
static inline fw_vec3 fw_area_normal(fw_vec3 a, fw_vec3 b, fw_vec3 c) {
    return fw_cross(fw_sub(b, a), fw_sub(c, a));
}

typedef struct fw_box {
    fw_vec3 min, max;
} fw_box;

static inline fw_box fw_box_empty(void) {
    return (fw_box){fw_vec(INFINITY, INFINITY, INFINITY), fw_vec(-INFINITY, -INFINITY, -INFINITY)};
}

static inline void fw_box_include(fw_box *box, fw_vec3 p) {
    box->min = fw_vec(fw_min(p.x, box->min.x), fw_min(p.y, box->min.y), fw_min(p.z, box->min.z));
    box->max = fw_vec(fw_max(p.x, box->max.x), fw_max(p.y, box->max.y), fw_max(p.z, box->max.z));
}

static inline fw_box fw_box_around(const fw_vec3 *points, size_t count) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < count; i++)
        fw_box_include(&box, points[i]);
    return box;
}

static inline double fw_box_diagonal(fw_box box) {
    return fw_distance(box.min, box.max);
}

static inline double fw_box_distance2(const fw_box *box, fw_vec3 p) {
    fw_vec3 inside = fw_vec(fw_clamp(p.x, box->min.x, box->max.x), fw_clamp(p.y, box->min.y, box->max.y),
                            fw_clamp(p.z, box->min.z, box->max.z));
    return fw_distance2(p, inside);
}

#endif
