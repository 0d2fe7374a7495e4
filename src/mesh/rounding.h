/* Which vertices are in one place, but for the rounding of the file that held them. */
#ifndef FW_MESH_ROUNDING_H
#define FW_MESH_ROUNDING_H

#include <float.h>

#include "mesh/mesh.h"

/* A few float32 steps at the size of a point's coordinates. A node's turn mixes them, so the largest counts. */
static inline double fw_float_rounding(fw_vec3 point) {
    return 4 * (double)FLT_EPSILON * fw_max(fabs(point.x), fw_max(fabs(point.y), fabs(point.z)));
}

/* How far, along each axis, a copy of a vertex may lie from it. */
static inline double fw_vertex_rounding(const fw_mesh *mesh, size_t vertex) {
    return fw_float_rounding(mesh->positions[vertex]) + (mesh->grid_steps ? (double)mesh->grid_steps[vertex] : 0);
}

/* For each vertex, the first one in its place. As fw_first_equal_points, but vertices on open edges also join those
 * that lie within rounding of them. */
uint32_t *fw_first_coincident_vertices(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh);

#endif
