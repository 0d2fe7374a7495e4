#include "refit/covering.h"

#include "anatomy/pieces.h"

/* In diagonals of the body: a gap that is only rounding, one too wide for a garment to count as covering, and how far
 * below a garment the skin of a crease can matter to it. */
#define TOUCHING 1e-6
#define FARTHEST_COVER 0.25
#define DEEPEST_CREASE 0.03
/* The cosine within which a point is over a triangle, and not beside it. */
#define OVER 0.5
/* If this much of a garment is behind the body's faces, they are wound the other way. */
#define INVERTED_SHARE 0.8
/* A piece with less of itself in the open is within the body. */
#define WORN_SHARE 0.4
/* A small piece grows from the skin if it comes this much nearer to it than its farthest part is. */
#define ROOT_SHARE 0.15

enum {
    PIECE_SAMPLES = 32,
    MAX_STEPS = 32,
    MAX_FAN = 32,
    NODES_PER_RANGE = 512
};

fw_vec3 fw_normal_at(const fw_anchor *triangle, const fw_vec3 *positions) {
    const uint32_t *v = triangle->vertices;
    return fw_normalize(fw_area_normal(positions[v[0]], positions[v[1]], positions[v[2]]));
}

fw_anchor fw_walk_toward(const fw_surface *surface, const fw_vec3 *positions, fw_anchor anchor, fw_vec3 point) {
    const uint32_t *v = anchor.vertices;
    double least = fw_closest_on_triangle(point, positions[v[0]], positions[v[1]], positions[v[2]], anchor.weights);
    for (size_t step = 0; step < MAX_STEPS; step++) {
        fw_anchor last = anchor;
        double before = least;
        bool is_within = last.weights[0] > 0 && last.weights[1] > 0 && last.weights[2] > 0;
        for (size_t k = 0; k < 3 && !is_within; k++) {
            const uint32_t *fan = surface->corners.starts + last.vertices[k];
            for (size_t i = fan[0]; last.weights[k] > 0 && fan[1] - fan[0] <= MAX_FAN && i < fan[1]; i++) {
                const uint32_t *t = surface->triangles + (size_t)surface->corners.items[i] / 3 * 3;
                fw_anchor next = {{t[0], t[1], t[2]}, {0}};
                double distance2 =
                    fw_closest_on_triangle(point, positions[t[0]], positions[t[1]], positions[t[2]], next.weights);
                anchor = distance2 < least ? next : anchor;
                least = fw_min(least, distance2);
            }
        }
        if (least == before)
            break;
    }
    return anchor;
}

double fw_height_of(fw_vec3 offset, fw_vec3 normal) {
    double height = fw_dot(offset, normal);
    return fabs(height) >= OVER * fw_length(offset) && !fw_is_zero(normal) ? height : NAN;
}

typedef enum piece_role {
    WITHIN,         /* as teeth and eyeballs, which must not give way when lips and lids slide over them */
    STANDS_ON_SKIN, /* as lashes, which cover nothing */
    LIES_ON_SKIN
} piece_role;

typedef struct survey {
    fw_covering *made;
    double size;
    piece_role *roles; /* for each node of the garment */
} survey;

static double height_over_root(const fw_covering *self, size_t node) {
    const fw_anchor *root = &self->roots[node].anchor;
    return fw_height_of(fw_sub(self->garment->positions[node], fw_anchor_sample(root, self->skin->positions)),
                        fw_scale(fw_normalize(fw_anchor_sample(root, self->skin->normals)), self->outward));
}

static bool seems_inverted(const fw_covering *self) {
    size_t behind = 0;
    size_t before = 0;
    for (size_t n = 0; n < self->garment->node_count; n++) {
        double height = height_over_root(self, n);
        behind += height < 0;
        before += height > 0;
    }
    return (double)behind > INVERTED_SHARE * (double)(behind + before);
}

static fw_ray_hit look_out(const survey *self, size_t node, const fw_surface *at) {
    const fw_surface *skin = self->made->skin;
    fw_vec3 outward = fw_scale(skin->normals[node], self->made->outward);
    if (fw_is_zero(outward))
        return (fw_ray_hit){.distance = INFINITY};
    return fw_bvh_cast(at->bvh, fw_add_scaled(skin->positions[node], outward, TOUCHING * self->size), outward);
}

/* True for a node above the skin that sees out of the body in most of five directions around the skin's normal. */
static bool is_in_the_open(const fw_covering *self, uint32_t node, fw_vec3 outward) {
    fw_vec3 point = self->garment->positions[node];
    fw_vec3 u = fw_perpendicular_to(outward);
    fw_vec3 v = fw_cross(outward, u);
    const fw_vec3 tilts[] = {{{0}}, u, v, fw_scale(u, -1), fw_scale(v, -1)};
    size_t free_count = 0;
    for (size_t i = 0; i < FW_LENGTH(tilts) && height_over_root(self, node) > 0; i++)
        free_count += fw_bvh_cast(self->skin->bvh, point, fw_add(outward, tilts[i])).side == FW_HIT_NOTHING;
    return 2 * free_count > FW_LENGTH(tilts);
}

static piece_role judge_piece(const fw_covering *self, const uint32_t *nodes, size_t count, double growth_size) {
    size_t samples = fw_min_size(count, PIECE_SAMPLES);
    size_t open_count = 0;
    for (size_t i = 0; i < samples; i++) {
        uint32_t node = nodes[(2 * i + 1) * count / (2 * samples)];
        fw_vec3 outward =
            fw_scale(fw_normalize(fw_anchor_sample(&self->roots[node].anchor, self->skin->normals)), self->outward);
        open_count += !fw_is_zero(outward) && is_in_the_open(self, node, outward);
    }
    if ((double)open_count < WORN_SHARE * (double)samples)
        return WITHIN;

    fw_box box = fw_box_empty();
    double nearest = INFINITY;
    double farthest = 0;
    for (size_t i = 0; i < count; i++) {
        fw_box_include(&box, self->garment->positions[nodes[i]]);
        nearest = fw_min(nearest, self->roots[nodes[i]].distance);
        farthest = fw_max(farthest, self->roots[nodes[i]].distance);
    }
    return fw_box_diagonal(box) <= growth_size && nearest < ROOT_SHARE * farthest ? STANDS_ON_SKIN : LIES_ON_SKIN;
}

static bool judge_pieces(fw_context *ctx, const survey *self, double growth_size) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = fw_split_into_pieces(ctx, &scratch, self->made->garment);
    for (size_t p = 0; pieces && p < pieces->count; p++) {
        piece_role role = judge_piece(self->made, fw_piece_nodes(pieces, p), fw_piece_size(pieces, p), growth_size);
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++)
            self->roles[fw_piece_nodes(pieces, p)[i]] = role;
        if (!fw_check_running(ctx))
            return false;
    }
    return pieces;
}

static fw_contact find_skin_below(const survey *self, uint32_t node) {
    double gap = height_over_root(self->made, node);
    if (self->roles[node] == WITHIN || !(gap > TOUCHING * self->size))
        return (fw_contact){0};
    return (fw_contact){node, false, (float)self->made->outward, gap, self->made->roots[node].anchor};
}

static fw_anchor find_inner_layer(const survey *self, uint32_t node) {
    const fw_covering *made = self->made;
    fw_vec3 point = made->garment->positions[node];
    fw_vec3 inward = fw_normalize(fw_sub(fw_anchor_sample(&made->roots[node].anchor, made->skin->positions), point));
    if (self->roles[node] == WITHIN || fw_is_zero(inward))
        return fw_vertex_anchor(node);

    /* From a hair to one side, since layers often have their vertices in line, where a ray could slip through. */
    fw_vec3 start = fw_add_scaled(fw_add_scaled(point, inward, TOUCHING * self->size), fw_perpendicular_to(inward),
                                  TOUCHING * self->size / 10);
    fw_ray_hit hit = fw_bvh_cast(made->garment->bvh, start, inward);
    return hit.distance < made->roots[node].distance ? hit.anchor : fw_vertex_anchor(node);
}

static fw_contact contact_near(const survey *self, uint32_t node, const fw_anchor *start, float side) {
    const fw_surface *garment = self->made->garment;
    fw_vec3 point = self->made->skin->positions[node];
    fw_anchor anchor = fw_walk_toward(garment, garment->positions, *start, point);
    double gap = side * fw_height_of(fw_sub(fw_anchor_sample(&anchor, garment->positions), point),
                                     fw_normal_at(&anchor, garment->positions));
    bool covers = gap > TOUCHING * self->size && gap < FARTHEST_COVER * self->size;
    return covers ? (fw_contact){node, true, side, gap, anchor} : (fw_contact){0};
}

static fw_contact find_garment_above(const survey *self, uint32_t node) {
    const fw_covering *made = self->made;
    fw_ray_hit hit = look_out(self, node, made->garment);
    if (hit.side == FW_HIT_NOTHING || self->roles[hit.anchor.vertices[0]] != LIES_ON_SKIN ||
        look_out(self, node, made->skin).side != FW_HIT_NOTHING)
        return (fw_contact){0};
    double facing =
        made->outward * fw_dot(fw_normal_at(&hit.anchor, made->garment->positions), made->skin->normals[node]);
    return fabs(facing) > FW_ALONG ? contact_near(self, node, &hit.anchor, facing > 0 ? 1 : -1) : (fw_contact){0};
}

/* Skin in a crease, or between the lips, looks at more skin. It is under the garment that the skin beside it is under.
 * `contacts` has one for each node of the skin. */
static bool cover_creases(fw_context *ctx, const survey *self, fw_contact *contacts) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->made->skin;
    uint32_t *queue = FW_NEW_UNSET(ctx, &scratch, uint32_t, skin->node_count);
    bool *is_seen = FW_NEW(ctx, &scratch, bool, skin->node_count);
    if (!queue || !is_seen)
        return false;
    size_t count = 0;
    for (uint32_t n = 0; n < skin->node_count; n++)
        if ((is_seen[n] = contacts[n].gap > 0))
            queue[count++] = n;

    for (size_t at = 0; at < count; at++) {
        const fw_contact *known = &contacts[queue[at]];
        for (size_t i = skin->corners.starts[known->node]; i < skin->corners.starts[known->node + 1]; i++) {
            uint32_t next = fw_surface_next_node(skin, skin->corners.items[i], 1);
            if (is_seen[next])
                continue;
            is_seen[next] = true;
            contacts[next] = contact_near(self, next, &known->anchor, known->side);
            if (contacts[next].gap > DEEPEST_CREASE * self->size)
                contacts[next].gap = 0;
            if (contacts[next].gap > 0)
                queue[count++] = next;
        }
    }
    return fw_check_running(ctx);
}

/* The garment's nodes come first, and then the skin's. */
static void find_contacts(void *argument, size_t begin, size_t end) {
    const survey *self = argument;
    size_t count = self->made->garment->node_count;
    for (size_t i = begin; i < end; i++) {
        self->made->contacts[i] =
            i < count ? find_skin_below(self, (uint32_t)i) : find_garment_above(self, (uint32_t)(i - count));
        if (i < count)
            self->made->inner_layers[i] = find_inner_layer(self, (uint32_t)i);
    }
}

fw_covering *fw_find_covering(fw_context *ctx, fw_arena *arena, const fw_surface *garment, const fw_surface *skin,
                              const fw_binding *binding, double growth_size) {
    FW_SCOPED_ARENA(scratch);
    size_t total = garment->node_count + skin->node_count;
    fw_covering *made = FW_NEW(ctx, arena, fw_covering, 1);
    fw_anchor *inner_layers = FW_NEW_UNSET(ctx, arena, fw_anchor, garment->node_count);
    fw_contact *all = FW_NEW_UNSET(ctx, &scratch, fw_contact, total);
    survey self = {made, fw_box_diagonal(fw_box_around(skin->positions, skin->node_count)),
                   FW_NEW(ctx, &scratch, piece_role, garment->node_count)};
    if (!made || !inner_layers || !all || !self.roles)
        return NULL;
    *made = (fw_covering){garment, skin, fw_binding_nodes(binding).roots, 1, 0, all, inner_layers};
    made->outward = seems_inverted(made) ? -1 : 1;
    if (!judge_pieces(ctx, &self, growth_size) || !fw_parallel_for(ctx, total, NODES_PER_RANGE, find_contacts, &self) ||
        !cover_creases(ctx, &self, all + garment->node_count))
        return NULL;

    for (size_t i = 0; i < total; i++)
        if (all[i].gap > 0)
            all[made->count++] = all[i];
    made->contacts = FW_NEW_UNSET(ctx, arena, fw_contact, made->count);
    if (!made->contacts)
        return NULL;
    memcpy(made->contacts, all, made->count * sizeof *all);
    return made;
}
