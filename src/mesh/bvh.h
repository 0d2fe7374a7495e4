/* Closest points on triangles, through a tree of boxes. Queries may run on many threads. */
#ifndef FW_MESH_BVH_H
#define FW_MESH_BVH_H

#include "mesh/location.h"

typedef struct fw_bvh fw_bvh;

/* Borrows both arrays. `triangles` has three vertices each, which may be one and the same. */
fw_bvh *fw_bvh_build(fw_context *ctx, fw_arena *arena, const fw_vec3 *positions, const uint32_t *triangles,
                     size_t triangle_count);

/* Follows the positions after they have changed. Searches stay quick while neighbours stay neighbours. */
void fw_bvh_refit(fw_bvh *bvh);

typedef struct fw_match {
    uint32_t triangle; /* FW_NONE if there is none within reach */
    fw_anchor anchor;
    double cost; /* the squared distance, plus the penalty */
} fw_match;

typedef struct fw_query {
    fw_vec3 point;
    double max_cost; /* may be INFINITY */
    /* Optional: a cost of 0 or more, to add for a triangle's closest point. */
    double (*penalty)(const void *argument, const fw_match *candidate);
    const void *argument;
} fw_query;

fw_match fw_bvh_search(const fw_bvh *bvh, const fw_query *query);

typedef enum fw_hit {
    FW_HIT_NOTHING,
    FW_HIT_FRONT,
    FW_HIT_BACK
} fw_hit;

typedef struct fw_ray {
    fw_vec3 origin, direction;
    /* Optional: false for a triangle that the ray passes through, which is known by one of its vertices. */
    bool (*stops_at)(const void *argument, uint32_t vertex);
    const void *argument;
} fw_ray;

typedef struct fw_ray_hit {
    fw_hit side;
    double distance; /* in lengths of the direction; INFINITY if nothing is hit */
    fw_anchor anchor;
} fw_ray_hit;

/* The first triangle that a ray meets. */
fw_ray_hit fw_bvh_trace(const fw_bvh *bvh, const fw_ray *ray);

static inline fw_ray_hit fw_bvh_cast(const fw_bvh *bvh, fw_vec3 origin, fw_vec3 direction) {
    return fw_bvh_trace(bvh, &(fw_ray){.origin = origin, .direction = direction});
}

/* Direction i of an even count, on a spiral that covers the sphere evenly. */
static inline fw_vec3 fw_spiral_direction(size_t i, size_t count) {
    double height = 1 - (2 * (double)i + 1) / (double)count;
    double angle = 1 + (double)i * M_PI * (3 - sqrt(5));
    double radius = sqrt(1 - height * height);
    return fw_vec(radius * cos(angle), radius * sin(angle), height);
}

static inline fw_match fw_bvh_closest(const fw_bvh *bvh, fw_vec3 point) {
    return fw_bvh_search(bvh, &(fw_query){.point = point, .max_cost = INFINITY});
}

#endif
