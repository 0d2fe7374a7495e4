#include "mesh/excerpt.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>

#include "base/buffer.h"
#include "base/classes.h"

/* About how many triangles a surface keeps for each square of a cell's size, since it crosses cells at a slant. */
#define TRIANGLES_PER_CELL 3

typedef struct triangle {
    uint32_t vertices[3];
    uint32_t source;
} triangle;

/* One bit for each side of the ball's box that a point is beyond (Cohen and Sutherland). */
static uint8_t outcode(fw_vec3 offset, double radius) {
    unsigned code = 0;
    for (size_t k = 0; k < 3; k++)
        code = code << 2 | (unsigned)(offset.axis[k] > radius) << 1 | (offset.axis[k] < -radius);
    return (uint8_t)code;
}

static bool select_triangles(fw_context *ctx, const fw_mesh *mesh, fw_vec3 centre, double radius, fw_buffer *list) {
    FW_SCOPED_ARENA(scratch);
    uint8_t *codes = FW_NEW_UNSET(ctx, &scratch, uint8_t, mesh->vertex_count);
    if (!codes)
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        codes[v] = outcode(fw_sub(mesh->positions[v], centre), radius);

    uint32_t source = 0;
    for (size_t f = 0; f < mesh->face_count; f++) {
        uint32_t apex = mesh->corners[mesh->face_starts[f]];
        for (size_t c = mesh->face_starts[f] + 2; c < mesh->face_starts[f + 1]; c++, source++)
            if (!(codes[apex] & codes[mesh->corners[c - 1]] & codes[mesh->corners[c]]))
                fw_buffer_append(list, &(triangle){{apex, mesh->corners[c - 1], mesh->corners[c]}, source},
                                 sizeof(triangle));
    }
    return fw_buffer_check(ctx, list);
}

/* Goes by a trimmed mean of a sample, so that a floor of a few huge triangles does not coarsen the rest. */
static double choose_cell_size(const fw_vec3 *positions, const triangle *triangles, size_t count, size_t enough) {
    enum {
        SAMPLES = 1001
    };
    double areas[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        const uint32_t *v = triangles[i * count / SAMPLES].vertices;
        areas[i] = fw_length(fw_area_normal(positions[v[0]], positions[v[1]], positions[v[2]])) / 2;
    }
    gsl_sort(areas, 1, SAMPLES);
    return sqrt(TRIANGLES_PER_CELL * gsl_stats_trmean_from_sorted_data(0.01, areas, 1, SAMPLES) * (double)count /
                (double)enough);
}

/* Tells neighbouring cells apart, which is all that an edge asks. */
static uint64_t cell_key(fw_vec3 offset, double size) {
    uint64_t key = 0;
    for (size_t k = 0; k < 3; k++)
        key = key * 2097143 + (uint64_t)(fw_clamp(offset.axis[k] / size, -1e12, 1e12) + 1e12);
    return key;
}

/* Joins the ends of every edge that lies within a cell, and the copies of a vertex along a seam. */
static bool cluster(fw_context *ctx, const fw_mesh *mesh, const triangle *triangles, size_t count, double cell_size,
                    uint32_t *sets) {
    FW_SCOPED_ARENA(scratch);
    uint64_t *cells = FW_NEW_UNSET(ctx, &scratch, uint64_t, mesh->vertex_count);
    uint32_t *balances = FW_NEW(ctx, &scratch, uint32_t, mesh->vertex_count);
    if (!cells || !balances)
        return false;
    fw_vec3 origin = mesh->positions[triangles[0].vertices[0]];
    for (size_t v = 0; v < mesh->vertex_count; v++)
        cells[v] = cell_key(fw_sub(mesh->positions[v], origin), cell_size);
    for (const triangle *t = triangles; t < triangles + count; t++) {
        for (size_t k = 0; k < 3; k++) {
            uint32_t a = t->vertices[k];
            uint32_t b = t->vertices[(k + 1) % 3];
            balances[a] ^= b + 1;
            balances[b] ^= a + 1;
            if (cells[a] == cells[b] && sets[a] != sets[b])
                fw_sets_join(sets, a, b);
        }
    }

    /* Within a surface each neighbour is met twice and cancels, which leaves the few vertices on open edges. */
    FW_SCOPED_BUFFER(places, ctx);
    size_t open_count = 0;
    for (uint32_t v = 0; v < mesh->vertex_count; v++) {
        if (balances[v] == 0)
            continue;
        fw_buffer_append(&places, &mesh->positions[v], sizeof(fw_vec3));
        balances[open_count++] = v;
    }
    const fw_vec3 *points = fw_buffer_keep(ctx, &places, &scratch);
    const uint32_t *first = points ? fw_first_equal_points(ctx, &scratch, points, open_count) : NULL;
    for (size_t i = 0; first && i < open_count; i++)
        fw_sets_join(sets, balances[i], balances[first[i]]);
    return first != NULL;
}

/* Drops the triangles that have collapsed, and numbers the sets that the others use. Returns how many are left. */
static size_t renumber(triangle *triangles, size_t count, const uint32_t *sets, uint32_t *vertex_of,
                       uint32_t *vertex_count) {
    size_t kept = 0;
    for (size_t t = 0; t < count; t++) {
        triangle next = triangles[t];
        uint32_t *v = next.vertices;
        for (size_t k = 0; k < 3; k++)
            v[k] = sets[v[k]];
        if (v[0] == v[1] || v[1] == v[2] || v[2] == v[0])
            continue;
        for (size_t k = 0; k < 3; k++) {
            if (vertex_of[v[k]] == FW_NONE)
                vertex_of[v[k]] = (*vertex_count)++;
            v[k] = vertex_of[v[k]];
        }
        triangles[kept++] = next;
    }
    return kept;
}

/* Each cluster goes to the mean of its members. */
static bool place_vertices(fw_context *ctx, const fw_mesh *mesh, const uint32_t *sets, const fw_excerpt *excerpt) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *positions = excerpt->mesh->positions;
    uint32_t *sizes = FW_NEW(ctx, &scratch, uint32_t, excerpt->mesh->vertex_count);
    if (!sizes)
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        uint32_t own = excerpt->vertex_of[v] = excerpt->vertex_of[sets[v]];
        if (own != FW_NONE)
            positions[own] = sizes[own]++ ? fw_add(positions[own], mesh->positions[v]) : mesh->positions[v];
    }
    for (size_t v = 0; v < excerpt->mesh->vertex_count; v++)
        positions[v] = fw_scale(positions[v], 1.0 / sizes[v]);
    excerpt->mesh->bounds = fw_box_around(positions, excerpt->mesh->vertex_count);
    return true;
}

bool fw_excerpt_mesh(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_vec3 centre, double radius,
                     size_t enough, fw_excerpt *excerpt) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(list, ctx);
    uint32_t *sets = fw_sets_create(ctx, &scratch, mesh->vertex_count);
    excerpt->vertex_of = fw_arena_unset_indices(ctx, arena, mesh->vertex_count);
    if (!sets || !excerpt->vertex_of || !select_triangles(ctx, mesh, centre, radius, &list))
        return false;
    triangle *triangles = (triangle *)list.data;
    size_t count = list.size / sizeof *triangles;

    /* A set is named by its smallest member, so one pass in rising order leads each vertex straight to that. */
    double cell_size = count > enough ? choose_cell_size(mesh->positions, triangles, count, enough) : 0;
    if (cell_size > 0 && !cluster(ctx, mesh, triangles, count, cell_size, sets))
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        sets[v] = sets[sets[v]];

    uint32_t vertex_count = 0;
    count = renumber(triangles, count, sets, excerpt->vertex_of, &vertex_count);
    excerpt->mesh = fw_mesh_allocate(ctx, arena, vertex_count, count, 3 * count);
    excerpt->sources = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    if (!excerpt->mesh || !excerpt->sources)
        return false;
    for (size_t t = 0; t < count; t++) {
        excerpt->mesh->face_starts[t] = (uint32_t)(3 * t);
        memcpy(excerpt->mesh->corners + 3 * t, triangles[t].vertices, sizeof triangles[t].vertices);
        excerpt->sources[t] = triangles[t].source;
    }
    return place_vertices(ctx, mesh, sets, excerpt) && fw_check_running(ctx);
}
