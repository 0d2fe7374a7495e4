/* A place that may be tied to a mesh. */
#ifndef FW_MESH_LOCATION_H
#define FW_MESH_LOCATION_H

#include "mesh/mesh.h"

/* A weighted mean of three vertices: a point of a triangle, or a vertex itself. */
typedef struct fw_anchor {
    uint32_t vertices[3];
    double weights[3];
} fw_anchor;

static inline fw_anchor fw_vertex_anchor(uint32_t vertex) {
    return (fw_anchor){{vertex, vertex, vertex}, {1, 0, 0}};
}

static inline uint32_t fw_heaviest_vertex(const fw_anchor *anchor) {
    size_t best = anchor->weights[1] > anchor->weights[0];
    return anchor->vertices[anchor->weights[2] > anchor->weights[best] ? 2 : best];
}

/* The value at the anchor of something that has one value a vertex. */
static inline fw_vec3 fw_anchor_sample(const fw_anchor *anchor, const fw_vec3 *values) {
    fw_vec3 sum = fw_scale(values[anchor->vertices[0]], anchor->weights[0]);
    sum = fw_add_scaled(sum, values[anchor->vertices[1]], anchor->weights[1]);
    return fw_add_scaled(sum, values[anchor->vertices[2]], anchor->weights[2]);
}

typedef struct fw_location {
    fw_vec3 position;
    bool is_anchored; /* else only the position is known */
    fw_anchor anchor;
} fw_location;

static inline fw_location fw_anchored_location(const fw_vec3 *positions, fw_anchor anchor) {
    return (fw_location){fw_anchor_sample(&anchor, positions), true, anchor};
}

/* The barycentric weights of the point of triangle abc that is closest to p. Returns the squared distance. */
double fw_closest_on_triangle(fw_vec3 p, fw_vec3 a, fw_vec3 b, fw_vec3 c, double weights[3]);

/* The index of the first location that is farther than `distance` from the mesh, or FW_NONE. It builds no index and
 * gives up after a bounded effort, so it suits a warning on every request. */
uint32_t fw_first_far_location(const fw_mesh *mesh, const fw_location *locations, size_t count, double distance);

#endif
