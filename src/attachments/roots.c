#include "attachments/roots.h"

#include "base/heap.h"

/* A piece touches the skin where it is at most this many times as far from it as its nearest tenth is. */
#define TOUCH_FACTOR 2.0
#define NEAREST_SHARE 0.1
/* Places whose distances differ by this share of the skin's size are equally near. */
#define TIE 1e-6

enum {
    MAX_STEPS = 64,
    MAX_FAN = 32
};

typedef struct finder {
    const fw_surface *loose, *skin;
    const uint32_t *nodes;
    fw_root *roots;
    double tie;
    uint32_t *place_of_node; /* in `nodes` */
    uint32_t *piece;         /* the places of the current piece's nodes */
    bool *is_seen, *is_rooted;
    fw_buffer heap;
} finder;

typedef struct tie_break {
    const finder *self;
    fw_vec3 normal;
} tie_break;

/* Lips that touch are equally near, but face opposite ways. */
static double penalty_for_facing_away(const void *argument, const fw_match *candidate) {
    const tie_break *tie = argument;
    double agreement = fw_dot(tie->normal, fw_anchor_sample(&candidate->anchor, tie->self->skin->normals));
    return agreement < 0 ? tie->self->tie * tie->self->tie : 0;
}

static void find_nearest(void *argument, size_t begin, size_t end) {
    const finder *self = argument;
    for (size_t i = begin; i < end; i++) {
        fw_vec3 point = self->loose->positions[self->nodes[i]];
        tie_break tie = {self, self->loose->normals[self->nodes[i]]};
        fw_anchor anchor =
            fw_bvh_search(self->skin->bvh, &(fw_query){point, INFINITY, penalty_for_facing_away, &tie}).anchor;
        self->roots[i] = (fw_root){anchor, fw_distance(point, fw_anchor_sample(&anchor, self->skin->positions))};
    }
}

/* Slides along the skin for as long as that leads nearer to the point, and so crosses no gap. */
static fw_root slide_toward(const fw_surface *skin, fw_anchor start, fw_vec3 point) {
    const fw_vec3 *p = skin->positions;
    fw_root best = {start, fw_distance(point, fw_anchor_sample(&start, p))};
    for (size_t step = 0; step < MAX_STEPS; step++) {
        fw_root last = best;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t *fan = skin->corners.starts + last.anchor.vertices[k];
            for (size_t i = fan[0]; last.anchor.weights[k] > 0 && i < fan[1] && i < fan[0] + MAX_FAN; i++) {
                const uint32_t *t = skin->triangles + (size_t)skin->corners.items[i] / 3 * 3;
                fw_anchor anchor = {{t[0], t[1], t[2]}, {0}};
                double distance = sqrt(fw_closest_on_triangle(point, p[t[0]], p[t[1]], p[t[2]], anchor.weights));
                if (distance < best.distance)
                    best = (fw_root){anchor, distance};
            }
        }
        if (best.distance == last.distance)
            break;
    }
    return best;
}

static uint32_t neighbour_place(const finder *self, size_t half_corner) {
    uint32_t corner = self->loose->corners.items[half_corner / 2];
    return self->place_of_node[fw_surface_next_node(self->loose, corner, 1 + half_corner % 2)];
}

static size_t gather_piece(const finder *self, uint32_t first, fw_box *box) {
    size_t size = 0;
    self->piece[size++] = first;
    self->is_seen[first] = true;
    for (size_t at = 0; at < size; at++) {
        uint32_t node = self->nodes[self->piece[at]];
        const uint32_t *fan = self->loose->corners.starts + node;
        fw_box_include(box, self->loose->positions[node]);
        for (size_t i = 2 * (size_t)fan[0]; i < 2 * (size_t)fan[1]; i++) {
            uint32_t next = neighbour_place(self, i);
            if (!self->is_seen[next])
                self->piece[size++] = next;
            self->is_seen[next] = true;
        }
    }
    return size;
}

static bool is_closed(const finder *self, size_t size) {
    for (size_t i = 0; i < size; i++)
        if (fw_surface_is_border(self->loose, self->nodes[self->piece[i]]))
            return false;
    return true;
}

/* Queues the nodes that touch the skin. A closed body has one root, or a tooth would be drawn out between the lips. */
static void plant(finder *self, size_t size) {
    for (size_t i = 0; i < size; i++)
        fw_heap_push(&self->heap, self->roots[self->piece[i]].distance, self->piece[i]);
    bool has_one_root = is_closed(self, size);
    fw_heap_item item = {0};
    for (size_t i = 0; i <= (has_one_root ? 0 : (size_t)(NEAREST_SHARE * (double)size)); i++)
        fw_heap_pop(&self->heap, &item);
    self->heap.size = 0;
    for (size_t i = 0; i < size; i++) {
        uint32_t place = self->piece[i];
        self->is_rooted[place] =
            self->roots[place].distance <= (has_one_root ? 1 : TOUCH_FACTOR) * item.cost + self->tie;
        if (self->is_rooted[place])
            fw_heap_push(&self->heap, 0, place);
    }
}

/* Outward along the piece, each node takes over the root of the one before it. */
static void grow(fw_context *ctx, finder *self) {
    size_t step = 0;
    for (fw_heap_item item; fw_check_running_at(ctx, step++) && fw_heap_pop(&self->heap, &item);) {
        uint32_t node = self->nodes[item.index];
        const uint32_t *fan = self->loose->corners.starts + node;
        for (size_t i = 2 * (size_t)fan[0]; i < 2 * (size_t)fan[1]; i++) {
            uint32_t next = neighbour_place(self, i);
            if (self->is_rooted[next])
                continue;
            fw_vec3 point = self->loose->positions[self->nodes[next]];
            self->is_rooted[next] = true;
            self->roots[next] = slide_toward(self->skin, self->roots[item.index].anchor, point);
            fw_heap_push(&self->heap, item.cost + fw_distance(point, self->loose->positions[node]), next);
        }
    }
}

fw_root *fw_find_roots(fw_context *ctx, fw_arena *arena, const fw_surface *loose, const uint32_t *nodes, size_t count,
                       const fw_surface *skin, double growth_size) {
    FW_SCOPED_ARENA(scratch);
    finder self = {.loose = loose,
                   .skin = skin,
                   .nodes = nodes,
                   .roots = FW_NEW(ctx, arena, fw_root, count),
                   .tie = TIE * fw_box_diagonal(fw_box_around(skin->positions, skin->node_count)),
                   .place_of_node = FW_NEW(ctx, &scratch, uint32_t, loose->node_count),
                   .piece = FW_NEW(ctx, &scratch, uint32_t, count),
                   .is_seen = FW_NEW(ctx, &scratch, bool, count),
                   .is_rooted = FW_NEW(ctx, &scratch, bool, count),
                   .heap = {.budget = ctx->budget}};
    if (!self.roots || !self.place_of_node || !self.piece || !self.is_seen || !self.is_rooted ||
        !fw_parallel_for(ctx, count, 256, find_nearest, &self))
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        self.place_of_node[nodes[i]] = i;
    for (uint32_t i = 0; i < count && (self.is_seen[i] || fw_check_running(ctx)); i++) {
        fw_box box = fw_box_empty();
        size_t size = self.is_seen[i] ? 0 : gather_piece(&self, i, &box);
        if (size > 1 && fw_box_diagonal(box) <= growth_size) {
            plant(&self, size);
            grow(ctx, &self);
        }
    }
    bool ok = fw_check_running(ctx) && fw_buffer_check(ctx, &self.heap);
    fw_buffer_release(&self.heap);
    return ok ? self.roots : NULL;
}
