#include "ops/vertex_order.h"

#include <assert.h>

#include "base/classes.h"

/* Points are shuffled if they have the other mesh's spread, to this factor, */
#define SPREAD_FACTOR 1.25
/* but make its edges this many times as long, which no expression does to a whole mesh, */
#define STRETCH_FACTOR 4
/* and as long as this share of the spread, as lines between points taken at random are. */
#define RANDOM_EDGE 0.5

/* Each side of each face, as its two vertices in rising order. */
static void list_sides(const fw_mesh *mesh, uint32_t (*sides)[2]) {
    for (size_t face = 0; face < mesh->face_count; face++) {
        size_t first = mesh->face_starts[face];
        size_t end = mesh->face_starts[face + 1];
        for (size_t corner = first; corner < end; corner++) {
            uint32_t own = mesh->corners[corner];
            uint32_t next = mesh->corners[corner + 1 < end ? corner + 1 : first];
            sides[corner][own > next] = own;
            sides[corner][own <= next] = next;
        }
    }
}

/* Cutting polygons another way changes only their diagonals, so each vertex keeps the two or more edges that are
 * polygons' sides. A vertex with another number has other neighbours. */
static bool find_stray_vertex(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, bool *has_stray) {
    enum {
        IN_A = 1,
        IN_B = 2,
        IN_BOTH = IN_A | IN_B
    };
    FW_SCOPED_ARENA(scratch);
    size_t count = a->corner_count + b->corner_count;
    uint32_t(*sides)[2] = fw_arena_allocate(ctx, &scratch, count, sizeof *sides, false);
    uint8_t *owners = FW_NEW(ctx, &scratch, uint8_t, count);
    uint32_t(*edges)[IN_BOTH + 1] = fw_arena_allocate(ctx, &scratch, a->vertex_count, sizeof *edges, true);
    if (!sides || !owners || !edges)
        return false;
    list_sides(a, sides);
    list_sides(b, sides + a->corner_count);
    const uint32_t *first = fw_first_equal_keys(ctx, &scratch, sides, sizeof *sides, count);
    if (!first)
        return false;

    /* Count each vertex's edges by which of the meshes have them. */
    for (size_t i = 0; i < count; i++)
        owners[first[i]] |= i < a->corner_count ? IN_A : IN_B;
    for (size_t i = 0; i < count; i++)
        for (size_t end = 0; end < 2 && sides[i][0] != sides[i][1]; end++)
            edges[sides[i][end]][owners[i]]++;

    *has_stray = false;
    for (size_t v = 0; v < a->vertex_count; v++)
        *has_stray |= edges[v][IN_BOTH] < 2 && edges[v][IN_A] > 0 && edges[v][IN_B] > 0;
    return true;
}

static bool are_points_shuffled(const fw_mesh *surface, const fw_vec3 *points) {
    double own_length = 0;
    double length = 0;
    for (size_t face = 0; face < surface->face_count; face++) {
        const uint32_t *ends = surface->corners + surface->face_starts[face];
        own_length += fw_distance(surface->positions[ends[0]], surface->positions[ends[1]]);
        length += fw_distance(points[ends[0]], points[ends[1]]);
    }
    if (length <= STRETCH_FACTOR * own_length)
        return false;
    double own_spread = fw_rms_radius(surface->positions, surface->vertex_count);
    double spread = fw_rms_radius(points, surface->vertex_count);
    return fw_max(spread, own_spread) < SPREAD_FACTOR * fw_min(spread, own_spread) &&
           length > RANDOM_EDGE * spread * (double)surface->face_count;
}

bool fw_compare_vertex_order(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, fw_order_match *match) {
    assert(a->vertex_count == b->vertex_count);
    if (a->face_count == 0 || b->face_count == 0) {
        bool is_shuffled =
            a->face_count > 0 ? are_points_shuffled(a, b->positions) : are_points_shuffled(b, a->positions);
        *match = is_shuffled ? FW_ORDER_OTHER : FW_ORDER_SAME;
        return true;
    }

    bool is_same = false;
    bool has_stray = false;
    if (!fw_mesh_same_connectivity(ctx, a, b, &is_same) || (!is_same && !find_stray_vertex(ctx, a, b, &has_stray)))
        return false;
    if (has_stray)
        *match = FW_ORDER_OTHER;
    else
        *match = fw_mesh_triangle_count(a) == fw_mesh_triangle_count(b) ? FW_ORDER_SAME : FW_ORDER_SAME_BUT_OTHER_FACES;
    return true;
}
