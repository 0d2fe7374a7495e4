/* A mesh as one connected skin: seams joined, polygons cut into triangles, with neighbours and a search tree.
 * Its points are called nodes, to tell them from the file's vertices. It borrows nothing from the mesh. */
#ifndef FW_MESH_SURFACE_H
#define FW_MESH_SURFACE_H

#include "base/classes.h"
#include "mesh/bvh.h"

/* A point of one of a surface's triangles: the weights of its second and third corner. */
typedef struct fw_surface_point {
    uint32_t triangle; /* FW_NONE for a vertex that is a node itself */
    float weights[2];
} fw_surface_point;

typedef struct fw_surface {
    size_t vertex_count;
    uint32_t *node_of_vertex;          /* on a coarse copy, the nearest */
    uint32_t *vertex_of_node;          /* one of those in its place */
    fw_surface_point *point_of_vertex; /* NULL but on a coarse copy */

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

/* The same in two steps. The first gives the nodes and triangles, and the second all that follows from them. */
fw_surface *fw_surface_join(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);
bool fw_surface_complete(fw_context *ctx, fw_arena *arena, fw_surface *surface);

/* From one value a node to one a vertex. */
bool fw_surface_to_vertices(fw_context *ctx, const fw_surface *surface, const fw_vec3 *of_nodes, fw_vec3 *of_vertices);

/* The reverse. */
fw_vec3 *fw_surface_to_nodes(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_vec3 *of_vertices);

/* Some of a surface's triangles, with the nodes at other positions. Nodes keep their numbers. It borrows the surface
 * and the positions. `is_kept` has one flag a node, the same for all nodes of a triangle; NULL keeps all. */
fw_surface *fw_surface_select(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_kept,
                              fw_vec3 *positions);

/* Brings the normals, areas and tree up to date with positions that have changed. */
void fw_surface_refit(const fw_surface *surface);

/* The triangles around some nodes, as a surface with numbers of its own, so that work on it costs only its size. */
typedef struct fw_patch {
    fw_surface surface;
    uint32_t *nodes;         /* for each of its nodes, that of the whole */
    uint32_t *place_of_node; /* the reverse, or FW_NONE */
} fw_patch;

/* `is_wanted` has one flag a node. The patch also holds their neighbours, and borrows nothing. */
bool fw_surface_cut(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const bool *is_wanted,
                    fw_patch *patch);

static inline fw_anchor fw_patch_anchor(const fw_patch *patch, fw_anchor anchor) {
    for (size_t k = 0; k < 3; k++)
        anchor.vertices[k] = patch->place_of_node[anchor.vertices[k]];
    return anchor;
}

static inline bool fw_surface_has_node(const fw_surface *surface, size_t node) {
    return surface->corners.starts[node] < surface->corners.starts[node + 1];
}

/* Keeps nodes that share a place together, unless their motions clearly part them. */
void fw_surface_close_cracks(const fw_surface *surface, fw_vec3 *motions);

/* True for a node on an open edge. */
bool fw_surface_is_border(const fw_surface *surface, size_t node);

/* True for a point of an open edge. */
bool fw_anchor_is_on_border(const fw_surface *surface, const fw_anchor *anchor);

/* The node `step` corners on from a corner, within its triangle. */
static inline uint32_t fw_surface_next_node(const fw_surface *surface, size_t corner, size_t step) {
    return surface->triangles[corner - corner % 3 + (corner + step) % 3];
}

/* A location in nodes. A bare position goes to the closest point, so the surface must have a triangle. */
fw_anchor fw_surface_anchor(const fw_surface *surface, const fw_location *location);

#endif
