#include "mesh/bvh.h"

#include "base/buffer.h"

/* Long, thin triangles that lie aslant leave an upright box almost empty, so that a query meets all of a fan's. A
 * branch of them has its boxes turned their way (Gottschalk, Lin and Manocha, "OBBTree", 1996). It goes by one
 * triangle, which must be this many times as long as wide, and this share of the branch's size. */
#define THIN_ASPECT 16
#define LONG_SHARE 0.25
/* As a share of the coordinates: more than turning a point can be off by. */
#define TURNING_ERROR 1e-14

enum {
    LEAF_SIZE = 4,
    LEAST_TURNED = 12,      /* triangles in a branch that is worth turning */
    MAX_SPATIAL_DEPTH = 48, /* below it, ranges are halved, so no input makes the tree deeper than the stack */
    STACK_SIZE = MAX_SPATIAL_DEPTH + 40
};

/* A branch holds the boxes of its two children side by side, so that one instruction tests both. */
typedef struct node {
    double min[3][2], max[3][2];
    uint32_t first[2]; /* a leaf's place in `order`, or a branch's in `nodes` */
    uint32_t count[2]; /* 0 for a branch */
    uint32_t turn;     /* the place in `turns` of the axes that the boxes go by, or FW_NONE */
} node;

/* A child that is yet to be visited. */
typedef struct pending {
    uint32_t first, count;
    double bound; /* nothing in it is nearer */
} pending;

struct fw_bvh {
    const fw_vec3 *positions;
    const uint32_t *triangles;
    uint32_t *order;
    node *nodes;
    size_t node_count;
    const fw_mat3 *turns; /* NULL if no branch is turned */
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

/* Children come after their parents. */
static void build_node(fw_bvh *bvh, item *items, size_t first, size_t count, int depth) {
    node *self = &bvh->nodes[bvh->node_count++];
    self->turn = FW_NONE;
    size_t low = depth < MAX_SPATIAL_DEPTH ? partition(items + first, count) : 0;
    if (low < 2 || count - low < 2) /* two a leaf keep the nodes to half of the triangles */
        low = count / 2;
    for (size_t side = 0; side < 2; side++) {
        /* A lone triangle is both children of the root. */
        size_t start = side ? first + low : first;
        size_t size = side ? count - low : fw_max_size(low, 1);
        self->first[side] = (uint32_t)(size <= LEAF_SIZE ? start : bvh->node_count);
        self->count[side] = (uint32_t)(size <= LEAF_SIZE ? size : 0);
        if (size > LEAF_SIZE)
            build_node(bvh, items, start, size, depth + 1);
    }
}

static fw_box box_of_child(const fw_bvh *bvh, const node *parent, size_t side) {
    fw_box box = fw_box_empty();
    for (size_t i = parent->first[side]; i < parent->first[side] + parent->count[side]; i++)
        for (size_t k = 0; k < 3; k++)
            fw_box_include(&box, bvh->positions[bvh->triangles[3 * (size_t)bvh->order[i] + k]]);
    for (size_t k = 0; parent->count[side] == 0 && k < 3; k++) {
        const node *child = &bvh->nodes[parent->first[side]];
        box.min.axis[k] = fw_min(child->min[k][0], child->min[k][1]);
        box.max.axis[k] = fw_max(child->max[k][0], child->max[k][1]);
    }
    return box;
}

static void set_box(node *parent, size_t side, fw_box box) {
    for (size_t k = 0; k < 3; k++) {
        parent->min[k][side] = box.min.axis[k];
        parent->max[k][side] = box.max.axis[k];
    }
}

/* The place in `order` at which a child's triangles begin, for `end` 0, or end, for 1. */
static size_t limit_of_child(const fw_bvh *bvh, const node *parent, size_t side, size_t end) {
    for (; parent->count[side] == 0; side = end)
        parent = &bvh->nodes[parent->first[side]];
    return parent->first[side] + end * parent->count[side];
}

static fw_vec3 corner_at(const fw_bvh *bvh, size_t place, size_t corner) {
    return bvh->positions[bvh->triangles[3 * (size_t)bvh->order[place] + corner % 3]];
}

static void turn_boxes(const fw_bvh *bvh) {
    for (node *parent = bvh->nodes; bvh->turns && parent < bvh->nodes + bvh->node_count; parent++) {
        for (size_t side = 0; parent->turn != FW_NONE && side < 2; side++) {
            fw_box box = fw_box_empty();
            for (size_t i = limit_of_child(bvh, parent, side, 0), end = limit_of_child(bvh, parent, side, 1); i < end;
                 i++)
                for (size_t k = 0; k < 3; k++)
                    fw_box_include(&box, fw_mat3_apply(&bvh->turns[parent->turn], corner_at(bvh, i, k)));
            fw_vec3 error = fw_scale(fw_vec(1, 1, 1), TURNING_ERROR * (fw_length(box.min) + fw_length(box.max)));
            set_box(parent, side, (fw_box){fw_sub(box.min, error), fw_add(box.max, error)});
        }
    }
}

void fw_bvh_refit(fw_bvh *bvh) {
    for (size_t i = bvh->node_count; i-- > 0;)
        for (size_t side = 0; side < 2; side++)
            set_box(&bvh->nodes[i], side, box_of_child(bvh, &bvh->nodes[i], side));
    turn_boxes(bvh);
}

/* Along the longest edge of a triangle where the children meet, and its normal. False unless that is long and thin. */
static bool choose_axes(const fw_bvh *bvh, const node *parent, fw_mat3 *axes) {
    if (limit_of_child(bvh, parent, 1, 1) - limit_of_child(bvh, parent, 0, 0) < LEAST_TURNED)
        return false;
    size_t middle = limit_of_child(bvh, parent, 1, 0);
    fw_vec3 longest = {0};
    double size2 = 0;
    for (size_t k = 0; k < 3; k++) {
        fw_vec3 edge = fw_sub(corner_at(bvh, middle, k + 1), corner_at(bvh, middle, k));
        longest = fw_length2(edge) > fw_length2(longest) ? edge : longest;
        double side = fw_max(parent->max[k][0], parent->max[k][1]) - fw_min(parent->min[k][0], parent->min[k][1]);
        size2 += side * side;
    }
    fw_vec3 normal = fw_area_normal(corner_at(bvh, middle, 0), corner_at(bvh, middle, 1), corner_at(bvh, middle, 2));
    if (fw_length2(longest) <= fw_max(LONG_SHARE * LONG_SHARE * size2, THIN_ASPECT * fw_length(normal)))
        return false;

    fw_vec3 along = fw_normalize(longest);
    fw_vec3 across = fw_normalize(fw_cross(normal, along));
    across = fw_normalize(fw_add_scaled(across, along, -fw_dot(across, along)));
    across = fw_is_zero(across) ? fw_perpendicular_to(along) : across;
    *axes = (fw_mat3){{along, across, fw_cross(along, across)}};
    return true;
}

static bool turn_thin_branches(fw_context *ctx, fw_arena *arena, fw_bvh *bvh) {
    FW_SCOPED_BUFFER(turns, ctx);
    size_t count = 0;
    for (node *parent = bvh->nodes; parent < bvh->nodes + bvh->node_count; parent++) {
        fw_mat3 axes;
        if (!choose_axes(bvh, parent, &axes))
            continue;
        parent->turn = (uint32_t)count++;
        fw_buffer_append(&turns, &axes, sizeof axes);
    }
    if (count > 0 && !(bvh->turns = fw_buffer_keep(ctx, &turns, arena)))
        return false;
    turn_boxes(bvh);
    return true;
}

/* A point or a direction in the axes of a branch's boxes. */
FW_INLINE fw_vec3 as_seen_by(const fw_bvh *bvh, const node *parent, fw_vec3 v) {
    return parent->turn == FW_NONE ? v : fw_mat3_apply(&bvh->turns[parent->turn], v);
}

fw_bvh *fw_bvh_build(fw_context *ctx, fw_arena *arena, const fw_vec3 *positions, const uint32_t *triangles,
                     size_t triangle_count) {
    FW_SCOPED_ARENA(scratch);
    fw_bvh *bvh = FW_NEW(ctx, arena, fw_bvh, 1);
    uint32_t *order = FW_NEW_UNSET(ctx, arena, uint32_t, triangle_count);
    node *nodes = FW_NEW_UNSET(ctx, arena, node, triangle_count / 2 + 1);
    item *items = FW_NEW_UNSET(ctx, &scratch, item, triangle_count);
    if (!bvh || !order || !nodes || !items)
        return NULL;
    for (size_t t = 0; t < triangle_count; t++) {
        const uint32_t *v = triangles + 3 * t;
        items[t] = (item){fw_add(fw_add(positions[v[0]], positions[v[1]]), positions[v[2]]), (uint32_t)t};
    }
    *bvh = (fw_bvh){positions, triangles, order, nodes, 0, NULL};
    if (triangle_count > 0)
        build_node(bvh, items, 0, triangle_count, 0);
    for (size_t t = 0; t < triangle_count; t++)
        order[t] = items[t].triangle;
    fw_bvh_refit(bvh);
    return turn_thin_branches(ctx, arena, bvh) ? bvh : NULL;
}

/* Stacks the children that are nearer than `limit`, the nearer on top. Returns the new depth. */
FW_INLINE size_t push_children(const node *parent, const double bounds[2], double limit, pending *stack, size_t depth) {
    size_t far = bounds[0] < bounds[1];
    stack[depth] = (pending){parent->first[far], parent->count[far], bounds[far]};
    depth += bounds[far] < limit;
    stack[depth] = (pending){parent->first[1 - far], parent->count[1 - far], bounds[1 - far]};
    return depth + (bounds[1 - far] < limit);
}

FW_INLINE void measure_distances2(const node *parent, fw_vec3 point, double distances2[2]) {
    distances2[0] = distances2[1] = 0;
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        for (size_t side = 0; side < 2; side++) {
            double gap = point.axis[k] - fw_min(fw_max(point.axis[k], parent->min[k][side]), parent->max[k][side]);
            distances2[side] += gap * gap;
        }
    }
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
    pending stack[STACK_SIZE];
    stack[0] = (pending){0};
    for (size_t depth = bvh->node_count > 0; depth > 0;) {
        pending next = stack[--depth];
        if (next.bound >= best.cost)
            continue;
        for (size_t i = next.first; i < next.first + next.count; i++)
            try_triangle(bvh, query, bvh->order[i], &best);
        if (next.count > 0)
            continue;
        double distances2[2];
        const node *branch = &bvh->nodes[next.first];
        measure_distances2(branch, as_seen_by(bvh, branch, query->point), distances2);
        depth = push_children(branch, distances2, best.cost, stack, depth);
    }
    return best;
}

static fw_vec3 slowness_of(fw_vec3 direction) {
    fw_vec3 slowness;
    for (size_t k = 0; k < 3; k++)
        slowness.axis[k] = fw_clamp(1 / direction.axis[k], -1e200, 1e200); /* 0 × infinity has no value */
    return slowness;
}

/* The distances at which a ray enters the children, or INFINITY. `slowness` has the reciprocals of its direction. */
FW_INLINE void measure_entries(const node *parent, fw_vec3 origin, fw_vec3 slowness, double entries[2]) {
    double enter[2] = {0, 0};
    double leave[2] = {INFINITY, INFINITY};
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        for (size_t side = 0; side < 2; side++) {
            double low = (parent->min[k][side] - origin.axis[k]) * slowness.axis[k];
            double high = (parent->max[k][side] - origin.axis[k]) * slowness.axis[k];
            enter[side] = fw_max(enter[side], fw_min(low, high));
            leave[side] = fw_min(leave[side], fw_max(low, high));
        }
    }
    for (size_t side = 0; side < 2; side++)
        entries[side] = enter[side] <= leave[side] * (1 + 1e-12) ? enter[side] : INFINITY;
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
    fw_vec3 slowness = slowness_of(ray->direction);
    pending stack[STACK_SIZE];
    stack[0] = (pending){0};
    for (size_t depth = bvh->node_count > 0; depth > 0;) {
        pending next = stack[--depth];
        if (next.bound >= best.distance)
            continue;
        for (size_t i = next.first; i < next.first + next.count; i++)
            try_to_hit(bvh, ray, bvh->triangles + 3 * (size_t)bvh->order[i], &best);
        if (next.count > 0)
            continue;
        double entries[2];
        const node *branch = &bvh->nodes[next.first];
        measure_entries(branch, as_seen_by(bvh, branch, ray->origin),
                        branch->turn == FW_NONE ? slowness : slowness_of(as_seen_by(bvh, branch, ray->direction)),
                        entries);
        depth = push_children(branch, entries, best.distance, stack, depth);
    }
    return best;
}
