/* Dijkstra's order with the update of Novotni and Klein, "Computing geodesic distances on triangular meshes" (2002):
 * paths cross triangles instead of following edges, so a brush is round on a grid too. */
#include "mesh/geodesic.h"

#include "base/heap.h"
#include "mesh/sight.h"

static void release_front(void *front) {
    fw_buffer_release(front);
}

fw_geodesic *fw_geodesic_create(fw_context *ctx, fw_arena *arena, const fw_surface *surface) {
    fw_geodesic *search = FW_NEW(ctx, arena, fw_geodesic, 1);
    double *distances = FW_NEW_UNSET(ctx, arena, double, surface->node_count);
    uint32_t *reached = FW_NEW_UNSET(ctx, arena, uint32_t, surface->node_count);
    bool *is_settled = FW_NEW(ctx, arena, bool, surface->node_count);
    if (!search || !distances || !reached || !is_settled)
        return NULL;
    for (size_t n = 0; n < surface->node_count; n++)
        distances[n] = INFINITY;
    *search = (fw_geodesic){surface, distances, reached, 0, false, is_settled, {.budget = ctx->budget}};
    return fw_arena_defer(ctx, arena, release_front, &search->front) ? search : NULL;
}

static void offer(fw_geodesic *search, uint32_t node, double distance, double radius) {
    if (distance >= search->distances[node] || distance >= radius)
        return;
    if (isinf(search->distances[node]))
        search->reached[search->reached_count++] = node;
    search->distances[node] = distance;
    fw_heap_push(&search->front, distance, node);
}

/* The distance to c from the point that lies `to_a` from a and `to_b` from b, in the plane of the triangle and beyond
 * its edge ab. INFINITY if that line misses the edge. */
static double distance_across(fw_vec3 a, fw_vec3 b, fw_vec3 c, double to_a, double to_b) {
    fw_vec3 edge = fw_sub(b, a);
    double length = fw_length(edge);
    if (length == 0)
        return INFINITY;
    double source_x = (to_a * to_a - to_b * to_b + length * length) / (2 * length);
    double source_y2 = to_a * to_a - source_x * source_x;
    if (source_y2 < -1e-9 * length * length)
        return INFINITY;
    double source_y = sqrt(fw_max(source_y2, 0));
    double c_x = fw_dot(fw_sub(c, a), edge) / length;
    double height = source_y + sqrt(fw_max(fw_distance2(c, a) - c_x * c_x, 0));
    double crossing = source_x * height + (c_x - source_x) * source_y; /* times height */
    if (crossing < 0 || crossing > length * height || height == 0)
        return INFINITY;
    return sqrt((c_x - source_x) * (c_x - source_x) + height * height);
}

static void advance(fw_geodesic *search, uint32_t from, uint32_t beside, uint32_t to, double radius) {
    if (search->is_settled[to])
        return;
    const fw_vec3 *p = search->surface->positions;
    const double *known = search->distances;
    double distance = known[from] + fw_distance(p[from], p[to]);
    if (search->is_settled[beside])
        distance = fw_min(distance, distance_across(p[from], p[beside], p[to], known[from], known[beside]));
    offer(search, to, distance, radius);
}

void fw_geodesic_search(fw_geodesic *search, const fw_anchor *sources, size_t source_count, double radius) {
    const fw_surface *surface = search->surface;
    while (search->reached_count > 0) {
        uint32_t node = search->reached[--search->reached_count];
        search->distances[node] = INFINITY;
        search->is_settled[node] = false;
    }
    for (size_t s = 0; s < source_count; s++) {
        fw_vec3 source = fw_anchor_sample(&sources[s], surface->positions);
        for (size_t k = 0; k < 3; k++)
            offer(search, sources[s].vertices[k], fw_distance(source, surface->positions[sources[s].vertices[k]]),
                  radius);
        fw_sighting sightings[FW_MAX_SIGHTINGS];
        size_t seen = search->crosses_slivers ? fw_find_visible_nodes(surface, &sources[s], radius, sightings) : 0;
        for (size_t i = 0; i < seen; i++)
            offer(search, sightings[i].node, sightings[i].distance, radius);
    }
    for (fw_heap_item nearest; fw_heap_pop(&search->front, &nearest);) {
        uint32_t node = nearest.index;
        if (search->is_settled[node])
            continue;
        search->is_settled[node] = true;
        for (size_t i = surface->corners.starts[node]; i < surface->corners.starts[node + 1]; i++) {
            uint32_t next = fw_surface_next_node(surface, surface->corners.items[i], 1);
            uint32_t previous = fw_surface_next_node(surface, surface->corners.items[i], 2);
            advance(search, node, previous, next, radius);
            advance(search, node, next, previous, radius);
        }
    }
}
