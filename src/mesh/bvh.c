#include "mesh/bvh.h"

enum {
    LEAF_SIZE = 4,
    MAX_SPATIAL_DEPTH = 48, /* below it, ranges are halved, so no input makes the tree deeper than the stack */
    STACK_SIZE = MAX_SPATIAL_DEPTH + 40
};

typedef struct node {
    fw_box box;
    uint32_t first; /* a leaf's place in `order`, or the first of two children */
    uint32_t count; /* 0 for a branch */
} node;

struct fw_bvh {
    const fw_vec3 *positions;
    const uint32_t *triangles;
    uint32_t *order;
    node *nodes;
    size_t node_count;
};

typedef struct item {
    fw_vec3 centre;
    uint32_t triangle;
} item;

/* Splits the items at the middle of their longest side, and returns how many come first. */
static size_t partition(item *items, size_t count) {
    fw_box box = fw_box_empty();
    for (size_t i = 0; i < count; i++)
        fw_box_include(&box, items[i].centre);
    fw_vec3 size = fw_sub(box.max, box.min);
    size_t axis = size.y > size.x;
    axis = size.z > size.axis[axis] ? 2 : axis;
    double middle = box.min.axis[axis] + size.axis[axis] / 2;
    size_t low = 0;
    for (size_t i = 0; i < count; i++) {
        item moved = items[i];
        items[i] = items[low];
        items[low] = moved;
        low += moved.centre.axis[axis] < middle;
    }
    return low;
}

static void build_node(fw_bvh *bvh, size_t index, item *items, size_t first, size_t count, int depth) {
    node *self = &bvh->nodes[index];
    if (count <= LEAF_SIZE) {
        *self = (node){fw_box_empty(), (uint32_t)first, (uint32_t)count};
        for (size_t i = first; i < first + count; i++) {
            bvh->order[i] = items[i].triangle;
            for (size_t k = 0; k < 3; k++)
                fw_box_include(&self->box, bvh->positions[bvh->triangles[3 * (size_t)items[i].triangle + k]]);
        }
        return;
    }
    size_t low = depth < MAX_SPATIAL_DEPTH ? partition(items + first, count) : 0;
    if (low < 2 || count - low < 2) /* two a leaf keep the nodes fewer than the triangles */
        low = count / 2;
    size_t child = bvh->node_count;
    bvh->node_count += 2;
    build_node(bvh, child, items, first, low, depth + 1);
    build_node(bvh, child + 1, items, first + low, count - low, depth + 1);
    *self = (node){bvh->nodes[child].box, (uint32_t)child, 0};
    fw_box_include(&self->box, bvh->nodes[child + 1].box.min);
    fw_box_include(&self->box, bvh->nodes[child + 1].box.max);
}

fw_bvh *fw_bvh_build(fw_context *ctx, fw_arena *arena, const fw_vec3 *positions, const uint32_t *triangles,
                     size_t triangle_count) {
    FW_SCOPED_ARENA(scratch);
    fw_bvh *bvh = FW_NEW(ctx, arena, fw_bvh, 1);
    uint32_t *order = FW_NEW_UNSET(ctx, arena, uint32_t, triangle_count);
    node *nodes = FW_NEW_UNSET(ctx, arena, node, triangle_count);
    item *items = FW_NEW_UNSET(ctx, &scratch, item, triangle_count);
    if (!bvh || !order || !nodes || !items)
        return NULL;
    for (size_t t = 0; t < triangle_count; t++) {
        const uint32_t *v = triangles + 3 * t;
        items[t] = (item){fw_add(fw_add(positions[v[0]], positions[v[1]]), positions[v[2]]), (uint32_t)t};
    }
    *bvh = (fw_bvh){positions, triangles, order, nodes, triangle_count > 0};
    if (triangle_count > 0)
        build_node(bvh, 0, items, 0, triangle_count, 0);
    return bvh;
}

static void try_triangle(const fw_bvh *bvh, const fw_query *query, uint32_t triangle, fw_match *best) {
    const uint32_t *v = bvh->triangles + 3 * (size_t)triangle;
    fw_match candidate = {.triangle = triangle, .anchor.vertices = {v[0], v[1], v[2]}};
    candidate.cost = fw_closest_on_triangle(query->point, bvh->positions[v[0]], bvh->positions[v[1]],
                                            bvh->positions[v[2]], candidate.anchor.weights);
    if (candidate.cost < best->cost && query->penalty)
        candidate.cost += query->penalty(query->argument, &candidate);
    if (candidate.cost < best->cost)
        *best = candidate;
}

fw_match fw_bvh_search(const fw_bvh *bvh, const fw_query *query) {
    fw_match best = {.triangle = FW_NONE, .cost = query->max_cost};
    struct pending {
        uint32_t node;
        double distance2;
    } stack[STACK_SIZE];
    stack[0] = (struct pending){0, 0};
    for (size_t depth = bvh->node_count > 0; depth > 0;) {
        struct pending next = stack[--depth];
        if (next.distance2 >= best.cost)
            continue;
        const node *self = &bvh->nodes[next.node];
        for (size_t i = self->first; i < self->first + self->count; i++)
            try_triangle(bvh, query, bvh->order[i], &best);
        if (self->count > 0)
            continue;
        struct pending a = {self->first, fw_box_distance2(&bvh->nodes[self->first].box, query->point)};
        struct pending b = {self->first + 1, fw_box_distance2(&bvh->nodes[self->first + 1].box, query->point)};
        stack[depth++] = a.distance2 < b.distance2 ? b : a;
        stack[depth++] = a.distance2 < b.distance2 ? a : b;
    }
    return best;
}

/* The distance at which a ray enters a box, or INFINITY. `slowness` has the reciprocals of its direction. */
static double entry_distance(const fw_box *box, fw_vec3 origin, fw_vec3 slowness) {
    double enter = 0;
    double leave = INFINITY;
    for (size_t k = 0; k < 3; k++) {
        double low = (box->min.axis[k] - origin.axis[k]) * slowness.axis[k];
        double high = (box->max.axis[k] - origin.axis[k]) * slowness.axis[k];
        enter = fw_max(enter, fw_min(low, high));
        leave = fw_min(leave, fw_max(low, high));
    }
    return enter <= leave * (1 + 1e-12) ? enter : INFINITY;
}

/* Möller and Trumbore, "Fast, minimum storage ray/triangle intersection" (1997). */
static void try_to_hit(const fw_bvh *bvh, const fw_ray *ray, const uint32_t *vertices, fw_ray_hit *best) {
    fw_vec3 a = bvh->positions[vertices[0]];
    fw_vec3 b = bvh->positions[vertices[1]];
    fw_vec3 c = bvh->positions[vertices[2]];
    fw_vec3 normal = fw_area_normal(a, b, c);
    double facing = -fw_dot(ray->direction, normal);
    if (facing == 0)
        return;
    fw_vec3 offset = fw_sub(ray->origin, a);
    fw_vec3 swept = fw_cross(offset, ray->direction);
    double u = fw_dot(fw_sub(c, a), swept) / facing;
    double v = -fw_dot(fw_sub(b, a), swept) / facing;
    double distance = fw_dot(offset, normal) / facing;
    if (u >= 0 && v >= 0 && u + v <= 1 && distance > 0 && distance < best->distance &&
        (!ray->stops_at || ray->stops_at(ray->argument, vertices[0])))
        *best = (fw_ray_hit){facing > 0 ? FW_HIT_FRONT : FW_HIT_BACK,
                             distance,
                             {{vertices[0], vertices[1], vertices[2]}, {1 - u - v, u, v}}};
}

fw_ray_hit fw_bvh_trace(const fw_bvh *bvh, const fw_ray *ray) {
    fw_ray_hit best = {.side = FW_HIT_NOTHING, .distance = INFINITY};
    fw_vec3 slowness;
    for (size_t k = 0; k < 3; k++)
        slowness.axis[k] = fw_clamp(1 / ray->direction.axis[k], -1e200, 1e200); /* 0 × infinity has no value */
    struct pending {
        uint32_t node;
        double distance;
    } stack[STACK_SIZE];
    stack[0] = (struct pending){0, 0};
    for (size_t depth = bvh->node_count > 0; depth > 0;) {
        struct pending next = stack[--depth];
        if (next.distance >= best.distance)
            continue;
        const node *self = &bvh->nodes[next.node];
        for (size_t i = self->first; i < self->first + self->count; i++)
            try_to_hit(bvh, ray, bvh->triangles + 3 * (size_t)bvh->order[i], &best);
        if (self->count > 0)
            continue;
        struct pending a = {self->first, entry_distance(&bvh->nodes[self->first].box, ray->origin, slowness)};
        struct pending b = {self->first + 1, entry_distance(&bvh->nodes[self->first + 1].box, ray->origin, slowness)};
        stack[depth++] = a.distance < b.distance ? b : a;
        stack[depth++] = a.distance < b.distance ? a : b;
    }
    return best;
}
