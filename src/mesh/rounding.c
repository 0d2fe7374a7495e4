#include "mesh/rounding.h"

#include <stdlib.h>

#include "base/classes.h"

/* A place is compared with this many others at most, which bounds the work. */
#define MAX_CANDIDATES 64
/* A mesh so far from the origin that floats would lose more than this share of it was not stored in floats. */
#define MOST_ROUNDING 1e-3

typedef struct border_place {
    double height; /* along a direction that no model's rows follow */
    uint32_t vertex;
} border_place;

static int compare_heights(const void *a, const void *b) {
    const border_place *left = a, *right = b;
    if (left->height != right->height)
        return left->height < right->height ? -1 : 1;
    return (left->vertex > right->vertex) - (left->vertex < right->vertex);
}

static uint64_t scramble(uint64_t index) {
    uint64_t mixed = (index + 1) * 0x9E3779B97F4A7C15U;
    return mixed ^ mixed >> 29;
}

/* For each place, 0 if every edge that leaves it also comes back, as it does inside a surface. */
static uint64_t *balance_edges(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *place) {
    uint64_t *balance = FW_NEW(ctx, arena, uint64_t, mesh->vertex_count);
    for (size_t face = 0; balance && face < mesh->face_count; face++) {
        uint32_t from = place[mesh->corners[mesh->face_starts[face + 1] - 1]];
        for (size_t corner = mesh->face_starts[face]; corner < mesh->face_starts[face + 1]; corner++) {
            uint32_t to = place[mesh->corners[corner]];
            balance[from] += scramble(to);
            balance[to] -= scramble(from);
            from = to;
        }
    }
    return balance;
}

uint32_t *fw_first_coincident_vertices(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *place = fw_first_equal_points(ctx, arena, mesh->positions, mesh->vertex_count);
    const uint64_t *balance = place ? balance_edges(ctx, &scratch, mesh, place) : NULL;
    border_place *border = balance ? FW_NEW_UNSET(ctx, &scratch, border_place, mesh->vertex_count) : NULL;
    if (!border)
        return NULL;

    /* Sort the places on open edges. The direction's parts sum to 1, so heights differ no more than coordinates. */
    const fw_vec3 direction = fw_vec(0.2763932, 0.4142136, 0.3093932);
    size_t count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        if (balance[v] != 0)
            border[count++] = (border_place){fw_dot(mesh->positions[v], direction), v};
    qsort(border, count, sizeof *border, compare_heights);

    /* Join each to those within its reach, above and below, since theirs may be shorter. */
    for (size_t i = 0; i < count; i++) {
        uint32_t vertex = border[i].vertex;
        double grid_step = mesh->grid_steps ? (double)mesh->grid_steps[vertex] : 0;
        double reach =
            fw_min(fw_vertex_rounding(mesh, vertex), MOST_ROUNDING * fw_box_diagonal(mesh->bounds) + grid_step);
        size_t first = i;
        while (first > 0 && i - first < MAX_CANDIDATES / 2 && border[i].height - border[first - 1].height <= reach)
            first--;
        size_t end = fw_min_size(count, first + MAX_CANDIDATES);
        for (size_t k = first; k < end && border[k].height - border[i].height <= reach; k++) {
            fw_vec3 gap = fw_sub(mesh->positions[border[k].vertex], mesh->positions[vertex]);
            if (fabs(gap.x) <= reach && fabs(gap.y) <= reach && fabs(gap.z) <= reach)
                fw_sets_join(place, vertex, border[k].vertex);
        }
    }
    for (uint32_t v = 0; v < mesh->vertex_count; v++)
        place[v] = place[place[v]];
    return place;
}
