/* A mesh as one connected skin: seams joined, polygons cut into triangles, with neighbours and a search tree.
 * Its points are called nodes, to tell them from the file's vertices. It borrows nothing from the mesh. */
#ifndef FW_MESH_SURFACE_H
#define FW_MESH_SURFACE_H

#include "base/classes.h"
#include "mesh/bvh.h"

typedef struct fw_surface {
    size_t vertex_count;
    uint32_t *node_of_vertex;

    size_t node_count;
    fw_vec3 *positions;
    const uint32_t *first_in_place; /* nodes share a place where lips touch, or a crease looks as if they did */
    fw_vec3 *normals;               /* unit, or zero for a node on no triangle */
    double *areas;                  /* a third of the triangles around each node */

    size_t triangle_count;
    uint32_t *triangles; /* three different nodes each */
    fw_lists corners;    /* for each node, its places in `triangles` */
    fw_bvh *bvh;
} fw_surface;

fw_surface *fw_surface_build(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);

/* Some of a surface's triangles, with the nodes at other positions. Nodes keep their numbers. It borrows the surface
 * and the positions. `is_kept` has one flag a node, the same for all nodes of a triangle; NULL keeps all. */
fw_surface *fw_surface_select(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_kept,
                              fw_vec3 *positions);

static inline bool fw_surface_has_node(const fw_surface *surface, size_t node) {
    return surface->corners.starts[node] < surface->corners.starts[node + 1];
}

/* Keeps nodes that share a place together, unless their motions clearly part them. */
void fw_surface_close_cracks(const fw_surface *surface, fw_vec3 *motions);

/* True for a node on an open edge. */
bool fw_surface_is_border(const fw_surface *surface, size_t node);

/* The node `step` corners on from a corner, within its triangle. */
static inline uint32_t fw_surface_next_node(const fw_surface *surface, size_t corner, size_t step) {
    return surface->triangles[corner - corner % 3 + (corner + step) % 3];
}

/* A location in nodes. A bare position goes to the closest point, so the surface must have a triangle. */
fw_anchor fw_surface_anchor(const fw_surface *surface, const fw_location *location);

#endif
