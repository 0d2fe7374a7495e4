#include "mesh/stretch.h"

#include "mesh/rounding.h"

/* Less is lost in a float. */
#define SMALLEST_STRETCH 1e-7

struct fw_stretch {
    uint32_t *place; /* for each vertex, the index of its matrix, or FW_NONE */
    fw_mat3 *matrices;
};

/* A triangle's edges, and its normal with a length like theirs, which makes depth scale as the surface does. */
static void span_triangle(const fw_vec3 *points, const uint32_t corners[3], fw_vec3 vectors[4]) {
    for (size_t k = 0; k < 3; k++)
        vectors[k] = fw_sub(points[corners[(k + 1) % 3]], points[corners[k]]);
    fw_vec3 normal = fw_cross(vectors[0], vectors[1]);
    vectors[3] = fw_scale(fw_normalize(normal), sqrt(fw_length(normal)));
}

/* Least squares: I + Σ (after − before) beforeᵀ (Σ before beforeᵀ)⁻¹. False if that is I, or has no answer. */
static bool solve(const fw_mat3 *spread, fw_mat3 *change) {
    fw_mat3 inverse;
    if (!fw_mat3_invert(spread, &inverse))
        return false;
    *change = fw_mat3_multiply(change, &inverse);
    double size = 0;
    for (size_t k = 0; k < 3; k++) {
        size += fw_length2(change->rows[k]);
        change->rows[k].axis[k] += 1;
    }
    return size > SMALLEST_STRETCH * SMALLEST_STRETCH && isfinite(size);
}

const fw_stretch *fw_measure_stretch(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved) {
    FW_SCOPED_ARENA(scratch);
    fw_stretch *stretch = FW_NEW(ctx, arena, fw_stretch, 1);
    uint32_t *place = fw_first_coincident_vertices(ctx, arena, mesh);
    fw_mat3 *changes = FW_NEW(ctx, arena, fw_mat3, mesh->vertex_count);
    fw_mat3 *spreads = FW_NEW(ctx, &scratch, fw_mat3, mesh->vertex_count);
    const uint32_t *triangles = fw_mesh_triangles(ctx, &scratch, mesh);
    if (!stretch || !place || !changes || !spreads || !triangles)
        return NULL;
    for (const uint32_t *corners = triangles; corners < triangles + 3 * fw_mesh_triangle_count(mesh); corners += 3) {
        if (!fw_check_running_at(ctx, (size_t)(corners - triangles) / 3))
            return NULL;
        fw_vec3 before[4], after[4];
        fw_mat3 spread = {0}, change = {0};
        span_triangle(mesh->positions, corners, before);
        span_triangle(moved, corners, after);
        for (size_t i = 0; i < 4; i++) {
            fw_mat3_add_outer(&spread, before[i], before[i]);
            fw_mat3_add_outer(&change, fw_sub(after[i], before[i]), before[i]);
        }
        for (size_t c = 0; c < 3; c++) {
            uint32_t at = place[corners[c]];
            for (size_t k = 0; k < 3; k++) {
                spreads[at].rows[k] = fw_add(spreads[at].rows[k], spread.rows[k]);
                changes[at].rows[k] = fw_add(changes[at].rows[k], change.rows[k]);
            }
        }
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        place[v] = place[v] != v ? place[place[v]] : solve(&spreads[v], &changes[v]) ? v : FW_NONE;
    *stretch = (fw_stretch){place, changes};
    return stretch;
}

const fw_mat3 *fw_stretch_at(const fw_stretch *stretch, size_t vertex) {
    return stretch->place[vertex] == FW_NONE ? NULL : &stretch->matrices[stretch->place[vertex]];
}
