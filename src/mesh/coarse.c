/* Seeds are spread by Poisson-disk sampling, each takes the vertices nearest to it along the edges, and three cells
 * that meet give a triangle: the dual of a discrete Voronoi diagram, as in Valette and Chassery, "Approximated
 * centroidal Voronoi diagrams for uniform polygonal mesh coarsening" (2004). Disks are counted in vertices and not
 * measured, so the copy is dense where the mesh is. */
#include "mesh/coarse.h"

#include <float.h>

#include "base/buffer.h"

/* A disk that keeps other seeds away has about this many times the vertices of a cell. */
#define DISK_PER_CELL 3.0
/* Far from the landmarks, cells are at most this many times as large. */
#define MOST_GRADING 30

enum {
    MAX_FINE_NODES = 60000,
    COARSE_NODES = 36000,
    LEAST_CELLS_PER_PIECE = 300, /* so that a tooth or a strand keeps its shape */
    SIZING_SAMPLES = 4096,
    MAX_FAN = 64
};

typedef struct coarsening {
    fw_surface *fine;
    fw_surface *coarse;
    fw_vec3 focus;
    double focus_radius;   /* INFINITY with no landmarks */
    uint32_t *piece_sizes; /* these have one entry a fine node */
    uint32_t *cells;
    uint32_t *visits;
    uint32_t *queue;
    bool *is_covered;
    uint32_t *seeds; /* for each cell, its fine node */
} coarsening;

static bool measure_pieces(fw_context *ctx, const coarsening *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *fine = self->fine;
    uint32_t *sets = fw_sets_create(ctx, &scratch, fine->node_count);
    if (!sets)
        return false;
    for (size_t corner = 0; corner < 3 * fine->triangle_count; corner++)
        fw_sets_join(sets, fine->triangles[corner], fine->triangles[corner - corner % 3]);
    for (uint32_t n = 0; n < fine->node_count; n++)
        self->piece_sizes[fw_sets_find(sets, n)]++;
    for (uint32_t n = 0; n < fine->node_count; n++)
        self->piece_sizes[n] = self->piece_sizes[fw_sets_find(sets, n)];
    return true;
}

/* In vertices, if those at the landmarks have `base`. */
static double cell_size(const coarsening *self, size_t node, double base) {
    double beyond = fw_max(0, fw_distance(self->fine->positions[node], self->focus) / self->focus_radius - 1.5);
    double size = base * fw_min(1 + 4 * beyond * beyond, MOST_GRADING);
    return fw_max(1, fw_min(size, self->piece_sizes[node] / (double)LEAST_CELLS_PER_PIECE));
}

/* Pieces that cannot shrink, such as cards of hair, do not count. */
static double count_cells(const coarsening *self, double base) {
    size_t stride = fw_divide_up(self->fine->node_count, SIZING_SAMPLES);
    double count = 0;
    for (size_t n = 0; n < self->fine->node_count; n += stride)
        count += self->piece_sizes[n] > 10 * LEAST_CELLS_PER_PIECE ? (double)stride / cell_size(self, n, base) : 0;
    return count;
}

static uint32_t neighbour(const fw_surface *surface, size_t half_corner) {
    return fw_surface_next_node(surface, surface->corners.items[half_corner / 2], 1 + half_corner % 2);
}

static void plant_seed(const coarsening *self, uint32_t seed, double base) {
    const fw_surface *fine = self->fine;
    uint32_t cell = self->cells[seed] = (uint32_t)self->coarse->node_count++;
    self->seeds[cell] = seed;
    self->is_covered[seed] = true;

    /* Breadth first, until the disk is full. */
    double size = cell_size(self, seed, base);
    size_t room = size > 1 ? (size_t)(DISK_PER_CELL * size) : 1;
    size_t count = 0;
    self->queue[count++] = seed;
    self->visits[seed] = cell;
    for (size_t at = 0; at < count && count < room; at++) {
        const uint32_t *fan = fine->corners.starts + self->queue[at];
        for (size_t i = 2 * (size_t)fan[0]; i < 2 * (size_t)fw_min_size(fan[1], fan[0] + MAX_FAN); i++) {
            uint32_t next = neighbour(fine, i);
            if (self->visits[next] == cell)
                continue;
            self->visits[next] = cell;
            self->is_covered[next] = true;
            self->queue[count++] = next;
        }
    }
}

/* Landmarks come first, and then open edges, so that the copy ends where the mesh does. */
static bool plant_seeds(fw_context *ctx, const coarsening *self, const fw_location *landmarks, size_t landmark_count,
                        double base) {
    const fw_surface *fine = self->fine;
    for (size_t i = 0; i < 3 * landmark_count; i++) {
        const fw_location *landmark = &landmarks[i / 3];
        uint32_t node = landmark->is_anchored ? fine->node_of_vertex[landmark->anchor.vertices[i % 3]] : FW_NONE;
        if (node != FW_NONE && self->cells[node] == FW_NONE)
            plant_seed(self, node, base);
    }
    for (size_t pass = 0; pass < 2; pass++) {
        for (uint32_t n = 0; n < fine->node_count; n++) {
            if (!self->is_covered[n] && (pass == 1 || fw_surface_is_border(fine, n)))
                plant_seed(self, n, base);
            if (n % 65536 == 0 && !fw_check_running(ctx))
                return false;
        }
    }
    return true;
}

/* Cells spread along edges, and a vertex goes over to a neighbour's cell if that has the nearer seed. */
static bool grow_cells(fw_context *ctx, const coarsening *self) {
    const fw_surface *fine = self->fine;
    bool *is_queued = memset(self->is_covered, false, fine->node_count * sizeof(bool));
    size_t queued = self->coarse->node_count;
    memcpy(self->queue, self->seeds, queued * sizeof *self->queue);
    for (size_t at = 0; at < queued; at++) {
        uint32_t node = self->queue[at % fine->node_count];
        uint32_t cell = self->cells[node];
        is_queued[node] = false;
        for (size_t i = 2 * (size_t)fine->corners.starts[node]; i < 2 * (size_t)fine->corners.starts[node + 1]; i++) {
            uint32_t next = neighbour(fine, i);
            uint32_t rival = self->cells[next];
            fw_vec3 there = fine->positions[next];
            if (rival == cell || (rival != FW_NONE && fw_distance2(there, fine->positions[self->seeds[rival]]) <=
                                                          fw_distance2(there, fine->positions[self->seeds[cell]])))
                continue;
            self->cells[next] = cell;
            if (!is_queued[next])
                self->queue[queued++ % fine->node_count] = next;
            is_queued[next] = true;
        }
        if (at % 65536 == 0 && !fw_check_running(ctx))
            return false;
    }
    return true;
}

static bool build_dual(fw_context *ctx, fw_arena *arena, const coarsening *self) {
    FW_SCOPED_BUFFER(triangles, ctx);
    const fw_surface *fine = self->fine;
    fw_surface *coarse = self->coarse;
    for (const uint32_t *t = fine->triangles; t < fine->triangles + 3 * fine->triangle_count; t += 3) {
        const uint32_t cells[3] = {self->cells[t[0]], self->cells[t[1]], self->cells[t[2]]};
        if (cells[0] != cells[1] && cells[1] != cells[2] && cells[2] != cells[0])
            fw_buffer_append(&triangles, cells, sizeof cells);
    }
    coarse->triangle_count = triangles.size / (3 * sizeof(uint32_t));
    coarse->triangles = fw_buffer_keep(ctx, &triangles, arena);
    coarse->positions = FW_NEW_UNSET(ctx, arena, fw_vec3, coarse->node_count);
    coarse->vertex_of_node = FW_NEW_UNSET(ctx, arena, uint32_t, coarse->node_count);
    coarse->vertex_count = fine->vertex_count;
    coarse->node_of_vertex = FW_NEW_UNSET(ctx, arena, uint32_t, fine->vertex_count);
    coarse->point_of_vertex = FW_NEW_UNSET(ctx, arena, fw_surface_point, fine->vertex_count);
    if (!coarse->triangles || !coarse->positions || !coarse->vertex_of_node || !coarse->node_of_vertex ||
        !coarse->point_of_vertex)
        return false;
    for (size_t c = 0; c < coarse->node_count; c++) {
        coarse->positions[c] = fine->positions[self->seeds[c]];
        coarse->vertex_of_node[c] = fine->vertex_of_node[self->seeds[c]];
    }
    return fw_surface_complete(ctx, arena, coarse);
}

/* Only the triangles around a vertex's own seed are tried, so it never lands on the other lip. */
static void locate_vertices(void *argument, size_t begin, size_t end) {
    const coarsening *self = argument;
    const fw_surface *coarse = self->coarse;
    const fw_vec3 *p = coarse->positions;
    for (size_t v = begin; v < end; v++) {
        uint32_t node = self->fine->node_of_vertex[v];
        uint32_t cell = coarse->node_of_vertex[v] = self->cells[node];
        const uint32_t *fan = coarse->corners.starts + cell;
        double least = INFINITY;
        coarse->point_of_vertex[v] = (fw_surface_point){.triangle = FW_NONE};
        for (size_t i = fan[0]; self->seeds[cell] != node && i < fw_min_size(fan[1], fan[0] + MAX_FAN); i++) {
            uint32_t triangle = coarse->corners.items[i] / 3;
            const uint32_t *t = coarse->triangles + 3 * (size_t)triangle;
            double weights[3];
            double distance2 = fw_closest_on_triangle(self->fine->positions[node], p[t[0]], p[t[1]], p[t[2]], weights);
            if (distance2 < least)
                coarse->point_of_vertex[v] = (fw_surface_point){triangle, {(float)weights[1], (float)weights[2]}};
            least = fw_min(least, distance2);
        }
    }
}

static void find_focus(coarsening *self, const fw_mesh *mesh, const fw_location *landmarks, size_t count) {
    double spread2 = 0;
    for (size_t i = 0; i < count; i++)
        self->focus = fw_add_scaled(self->focus, landmarks[i].position, 1 / (double)count);
    for (size_t i = 0; i < count; i++)
        spread2 += fw_distance2(landmarks[i].position, self->focus) / (double)count;
    self->focus_radius = count ? fw_max(sqrt(spread2), 0.04 * fw_box_diagonal(mesh->bounds)) + DBL_MIN : INFINITY;
}

fw_surface *fw_coarse_surface(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_location *landmarks,
                              size_t landmark_count) {
    FW_SCOPED_ARENA(scratch);
    if (mesh->vertex_count <= MAX_FINE_NODES)
        return fw_surface_build(ctx, arena, mesh);
    fw_surface *fine = fw_surface_join(ctx, &scratch, mesh);
    if (!fine)
        return NULL;
    size_t count = fine->node_count;
    coarsening self = {.fine = fine,
                       .coarse = FW_NEW(ctx, arena, fw_surface, 1),
                       .piece_sizes = FW_NEW(ctx, &scratch, uint32_t, count),
                       .cells = fw_arena_unset_indices(ctx, &scratch, count),
                       .visits = fw_arena_unset_indices(ctx, &scratch, count),
                       .queue = FW_NEW_UNSET(ctx, &scratch, uint32_t, count),
                       .is_covered = FW_NEW(ctx, &scratch, bool, count),
                       .seeds = FW_NEW_UNSET(ctx, &scratch, uint32_t, count)};
    if (!self.coarse || !self.piece_sizes || !self.cells || !self.visits || !self.queue || !self.is_covered ||
        !self.seeds || !measure_pieces(ctx, &self) ||
        !fw_lists_by_key(ctx, &scratch, fine->triangles, 3 * fine->triangle_count, count, &fine->corners))
        return NULL;
    find_focus(&self, mesh, landmarks, landmark_count);

    /* The smallest cells that keep within the budget. A base of 0 keeps every node. */
    double base = 0;
    if (count_cells(&self, 0) > MAX_FINE_NODES)
        for (base = 1.0 / MOST_GRADING; base < (double)count && count_cells(&self, base) > COARSE_NODES;)
            base *= 1.15;

    bool ok = plant_seeds(ctx, &self, landmarks, landmark_count, base) && grow_cells(ctx, &self) &&
              build_dual(ctx, arena, &self) && fw_parallel_for(ctx, mesh->vertex_count, 8192, locate_vertices, &self);
    return ok ? self.coarse : NULL;
}
