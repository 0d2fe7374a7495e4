#include "mesh/laplacian.h"

/* Lengthening a sliver's edges by up to this share bounds its cotangents and keeps the matrix positive definite:
 * Sharp and Crane, "A Laplacian for nonmanifold triangle meshes" (2020). */
#define SLIVER_MARGIN 1e-4

/* Half the cotangent of the angle at each corner. */
static void corner_weights(const fw_surface *surface, const uint32_t *nodes, double weights[3]) {
    double opposite[3];
    for (size_t k = 0; k < 3; k++)
        opposite[k] = fw_distance(surface->positions[nodes[(k + 1) % 3]], surface->positions[nodes[(k + 2) % 3]]);
    double longest = fw_max(opposite[0], fw_max(opposite[1], opposite[2]));
    for (size_t k = 0; k < 3; k++)
        opposite[k] = longest > 0 ? opposite[k] / longest : 1;
    double extra = fw_max(0, SLIVER_MARGIN - (opposite[0] + opposite[1] + opposite[2] - 2));
    double a = opposite[0] + extra;
    double b = opposite[1] + extra;
    double c = opposite[2] + extra;
    double four_areas = sqrt((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c));
    weights[0] = (b * b + c * c - a * a) / (2 * four_areas);
    weights[1] = (a * a + c * c - b * b) / (2 * four_areas);
    weights[2] = (a * a + b * b - c * c) / (2 * four_areas);
}

bool fw_laplacian_create(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const double *pulls,
                         fw_screened_laplacian *laplacian) {
    return fw_laplacian_create_anchored(ctx, arena, surface, pulls, NULL, 0, 0, laplacian);
}

bool fw_laplacian_create_anchored(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const double *pulls,
                                  const fw_anchor *anchors, size_t anchor_count, double weight,
                                  fw_screened_laplacian *laplacian) {
    FW_SCOPED_ARENA(scratch);
    size_t count = surface->node_count + 3 * surface->triangle_count + 6 * anchor_count;
    fw_entry *entries = FW_NEW_UNSET(ctx, &scratch, fw_entry, count);
    if (!entries)
        return false;
    for (uint32_t n = 0; n < surface->node_count; n++)
        entries[n] = (fw_entry){n, n, pulls[n]};
    fw_entry *edge = entries + surface->node_count;
    for (size_t t = 0; t < surface->triangle_count; t++) {
        const uint32_t *nodes = surface->triangles + 3 * t;
        double weights[3];
        corner_weights(surface, nodes, weights);
        for (size_t k = 0; k < 3; k++, edge++) {
            *edge = (fw_entry){nodes[(k + 1) % 3], nodes[(k + 2) % 3], -weights[k]};
            entries[edge->row].value += weights[k];
            entries[edge->column].value += weights[k];
        }
    }
    for (size_t a = 0; a < anchor_count; a++)
        for (size_t i = 0; i < 3; i++)
            for (size_t j = 0; j <= i; j++)
                *edge++ = (fw_entry){anchors[a].vertices[i], anchors[a].vertices[j],
                                     weight * anchors[a].weights[i] * anchors[a].weights[j]};
    *laplacian = (fw_screened_laplacian){surface->node_count, pulls,
                                         fw_cholesky_factorize(ctx, arena, entries, count, surface->node_count)};
    return laplacian->factor;
}

/* Holds a speck or an unused vertex, whose area would be lost in the rounding of K. */
#define LEAST_PULL 1e-11

bool fw_laplacian_create_even(fw_context *ctx, fw_arena *arena, const fw_surface *surface, double length,
                              fw_screened_laplacian *laplacian) {
    double *pulls = FW_NEW_UNSET(ctx, arena, double, surface->node_count);
    for (size_t n = 0; pulls && n < surface->node_count; n++)
        pulls[n] = fw_max(surface->areas[n] / length / length, LEAST_PULL);
    return pulls && fw_laplacian_create(ctx, arena, surface, pulls, laplacian);
}

void fw_laplacian_smooth(const fw_screened_laplacian *laplacian, fw_vec3 *values) {
    for (size_t n = 0; n < laplacian->node_count; n++)
        values[n] = fw_scale(values[n], laplacian->pulls[n]);
    fw_cholesky_solve(laplacian->factor, values);
}
