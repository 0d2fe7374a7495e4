#include "mesh/seams.h"

#include "base/buffer.h"
#include "base/classes.h"
#include "mesh/rounding.h"

/* The mean cosine between the normals on both sides, below which a run of edges is a contact and not a seam. */
#define CONTACT_COSINE (-0.5)
/* Below this, rounding decides which way a fold goes. */
#define MIN_VALLEY_SINE 1e-4

/* More open edges than this in one place are paired in file order, which bounds the work. */
enum {
    MAX_RIVALS = 8,
    /* A fold through this many places is a contact, even where a seam runs into it. */
    MIN_CONTACT_PLACES = 2
};

/* Edge e of the triangle list runs from its corner e to the next corner of the same triangle. */
typedef struct edge_pair {
    uint32_t a, b;
    double cosine;  /* between the triangles' normals, as if they were wound alike */
    bool is_valley; /* the triangles' fronts lean toward each other */
} edge_pair;

typedef struct seam_search {
    const fw_vec3 *positions;
    const uint32_t *triangles;
    const uint32_t *place; /* for each vertex, the first one at the same position */
} seam_search;

static uint32_t edge_end(const seam_search *search, size_t edge, size_t end) {
    return search->triangles[edge - edge % 3 + (edge + end) % 3];
}

static uint64_t unordered_pair(uint64_t a, uint64_t b) {
    return a < b ? a << 32 | b : b << 32 | a;
}

static bool run_alike(const seam_search *search, size_t a, size_t b) {
    return search->place[edge_end(search, a, 0)] == search->place[edge_end(search, b, 0)];
}

static fw_vec3 normal_beside(const seam_search *search, size_t edge) {
    const uint32_t *v = search->triangles + edge - edge % 3;
    return fw_normalize(fw_area_normal(search->positions[v[0]], search->positions[v[1]], search->positions[v[2]]));
}

static bool is_in_front(const seam_search *search, size_t edge, size_t other) {
    fw_vec3 across =
        fw_sub(search->positions[edge_end(search, other, 2)], search->positions[edge_end(search, edge, 0)]);
    return fw_dot(normal_beside(search, edge), fw_normalize(across)) > MIN_VALLEY_SINE;
}

/* For each edge, the first open edge that lies in the same place; FW_NONE if two triangles share it already. */
static uint32_t *group_open_edges(fw_context *ctx, fw_arena *arena, const seam_search *search, size_t count) {
    FW_SCOPED_ARENA(scratch);
    uint64_t *keys = FW_NEW_UNSET(ctx, &scratch, uint64_t, count);
    bool *is_shared = FW_NEW(ctx, &scratch, bool, count);
    if (!keys || !is_shared)
        return NULL;
    for (size_t e = 0; e < count; e++)
        keys[e] = unordered_pair(edge_end(search, e, 0), edge_end(search, e, 1));
    const uint32_t *same_vertices = fw_first_equal_keys(ctx, &scratch, keys, sizeof *keys, count);
    if (!same_vertices)
        return NULL;
    for (size_t e = 0; e < count; e++) {
        if (same_vertices[e] != e)
            is_shared[e] = is_shared[same_vertices[e]] = true;
        keys[e] = unordered_pair(search->place[edge_end(search, e, 0)], search->place[edge_end(search, e, 1)]);
    }
    uint32_t *groups = fw_first_equal_keys(ctx, arena, keys, sizeof *keys, count);
    for (size_t e = 0; groups && e < count; e++)
        if (is_shared[e])
            groups[e] = FW_NONE;
    return groups;
}

/* Pairs each edge with the one that continues its surface most smoothly. */
static void pair_edges(const seam_search *search, uint32_t *edges, size_t count, fw_buffer *pairs) {
    for (size_t i = 0; i + 1 < count; i += 2) {
        edge_pair best = {.a = edges[i]};
        double best_score = -INFINITY;
        size_t partner = i + 1;
        for (size_t j = i + 1; j < fw_min_size(count, i + MAX_RIVALS); j++) {
            bool opposed = run_alike(search, edges[i], edges[j]);
            double cosine = fw_dot(normal_beside(search, edges[i]), normal_beside(search, edges[j]));
            double score = opposed ? -cosine - 2 : cosine;
            if (score > best_score) {
                best_score = score;
                best.cosine = opposed ? -cosine : cosine;
                partner = j;
            }
        }
        best.b = edges[partner];
        best.is_valley =
            best.cosine < CONTACT_COSINE && is_in_front(search, best.a, best.b) && is_in_front(search, best.b, best.a);
        edges[partner] = edges[i + 1];
        fw_buffer_append(pairs, &best, sizeof best);
    }
}

static uint32_t pair_end(const seam_search *search, const edge_pair *pair, size_t end) {
    return search->place[edge_end(search, pair->a, end)];
}

/* Removes the long stretches of folded pairs, which a longer seam in the same run would otherwise outvote. Places that
 * a smooth pair touches count only in a valley: in a mesh that is split everywhere, lips part and a sharp rim joins. */
static bool drop_contacts(fw_context *ctx, const seam_search *search, size_t vertex_count, edge_pair *pairs,
                          size_t *pair_count) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *folds = fw_sets_create(ctx, &scratch, vertex_count);
    uint32_t *folded_pairs = FW_NEW(ctx, &scratch, uint32_t, vertex_count);
    uint32_t *inner_places = FW_NEW(ctx, &scratch, uint32_t, vertex_count);
    bool *is_on_seam = FW_NEW(ctx, &scratch, bool, vertex_count);
    uint32_t *valley_pairs = FW_NEW(ctx, &scratch, uint32_t, vertex_count);
    if (!folds || !valley_pairs || !folded_pairs || !inner_places || !is_on_seam)
        return false;
    for (const edge_pair *pair = pairs; pair < pairs + *pair_count; pair++) {
        uint32_t from = pair_end(search, pair, 0);
        uint32_t to = pair_end(search, pair, 1);
        if (pair->cosine < CONTACT_COSINE) {
            fw_sets_join(folds, from, to);
            folded_pairs[from]++;
            folded_pairs[to]++;
            valley_pairs[from] += pair->is_valley;
            valley_pairs[to] += pair->is_valley;
        } else {
            is_on_seam[from] = is_on_seam[to] = true;
        }
    }
    for (uint32_t place = 0; place < vertex_count; place++)
        inner_places[fw_sets_find(folds, place)] += (is_on_seam[place] ? valley_pairs : folded_pairs)[place] > 1;
    size_t kept = 0;
    for (const edge_pair *pair = pairs; pair < pairs + *pair_count; pair++)
        if (pair->cosine >= CONTACT_COSINE ||
            inner_places[fw_sets_find(folds, pair_end(search, pair, 0))] < MIN_CONTACT_PLACES)
            pairs[kept++] = *pair;
    *pair_count = kept;
    return true;
}

/* A crease may be sharp here and there, so whole runs of paired edges are judged, not single edges. */
static bool join_smooth_runs(fw_context *ctx, const seam_search *search, size_t vertex_count, const edge_pair *pairs,
                             size_t pair_count, uint32_t *sets) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *runs = fw_sets_create(ctx, &scratch, vertex_count);
    double *smoothness = FW_NEW(ctx, &scratch, double, vertex_count);
    if (!runs || !smoothness)
        return false;
    for (const edge_pair *pair = pairs; pair < pairs + pair_count; pair++)
        fw_sets_join(runs, pair_end(search, pair, 0), pair_end(search, pair, 1));
    for (const edge_pair *pair = pairs; pair < pairs + pair_count; pair++) {
        uint32_t from = edge_end(search, pair->a, 0);
        double length = fw_distance(search->positions[from], search->positions[edge_end(search, pair->a, 1)]);
        smoothness[fw_sets_find(runs, search->place[from])] += length * (pair->cosine - CONTACT_COSINE);
    }
    for (const edge_pair *pair = pairs; pair < pairs + pair_count; pair++) {
        if (smoothness[fw_sets_find(runs, pair_end(search, pair, 0))] < 0)
            continue;
        bool alike = run_alike(search, pair->a, pair->b);
        fw_sets_join(sets, edge_end(search, pair->a, 0), edge_end(search, pair->b, !alike));
        fw_sets_join(sets, edge_end(search, pair->a, 1), edge_end(search, pair->b, alike));
    }
    return true;
}

uint32_t *fw_join_seams(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *triangles) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sets = fw_sets_create(ctx, arena, mesh->vertex_count);
    const uint32_t *place = fw_first_coincident_vertices(ctx, &scratch, mesh);
    if (!sets || !place)
        return NULL;
    if (memcmp(sets, place, mesh->vertex_count * sizeof *place) == 0)
        return sets;

    seam_search search = {mesh->positions, triangles, place};
    size_t edge_count = 3 * fw_mesh_triangle_count(mesh);
    const uint32_t *groups = group_open_edges(ctx, &scratch, &search, edge_count);
    fw_lists rivals;
    if (!groups || !fw_lists_by_key(ctx, &scratch, groups, edge_count, edge_count, &rivals))
        return NULL;
    FW_SCOPED_BUFFER(found, ctx);
    for (size_t e = 0; e < edge_count; e++) {
        uint32_t from = edge_end(&search, e, 0);
        uint32_t to = edge_end(&search, e, 1);
        if (place[from] == place[to])
            fw_sets_join(sets, from, to);
        else
            pair_edges(&search, rivals.items + rivals.starts[e], rivals.starts[e + 1] - rivals.starts[e], &found);
    }
    size_t pair_count = found.size / sizeof(edge_pair);
    edge_pair *pairs = fw_buffer_keep(ctx, &found, &scratch);
    if (!pairs || !drop_contacts(ctx, &search, mesh->vertex_count, pairs, &pair_count))
        return NULL;
    return join_smooth_runs(ctx, &search, mesh->vertex_count, pairs, pair_count, sets) ? sets : NULL;
}
