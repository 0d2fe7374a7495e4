/* Contacts between a point and a triangle, projected in turn as in Müller et al., "Position based dynamics" (2007).
 * Each node is only ever lifted, and along one direction, so contacts cannot fight and the garment does not fold. */
#include "refit/clearance.h"

/* The share of its first gap that a contact keeps. */
#define KEPT_SHARE 0.3
/* A lift goes this far past that, so that the rounds come to an end. */
#define OVERSHOOT 1.25
/* The share of its neighbours' lift that a node takes, so that a lift makes a swelling and no spike. */
#define SPREAD 0.8
/* A contact lifts no higher than this many times as far as its two sides have moved apart, even if it stays shut. */
#define HIGHEST_LIFT 3.0

enum {
    SMOOTHING_ROUNDS = 3,
    SPREADING_ROUNDS = 3,
    MAX_ROUNDS = 24,
    MAX_LAYERS = 4
};

/* Both surfaces in one pose. Arrays have one item a node. */
typedef struct pose {
    const fw_covering *covering;
    const fw_vec3 *skin_motions, *motions;
    fw_vec3 *skin, *skin_normals; /* the normals are as long as the area around them */
    fw_vec3 *garment, *outward;
    double *lifts;
    uint8_t *lifted_in; /* the last round that moved it, from 1 */
    uint8_t round;
} pose;

static void place_skin(const pose *self) {
    const fw_surface *skin = self->covering->skin;
    for (size_t n = 0; n < skin->node_count; n++)
        self->skin[n] = fw_add(skin->positions[n], self->skin_motions[n]);
    for (const uint32_t *t = skin->triangles; t < skin->triangles + 3 * skin->triangle_count; t += 3) {
        fw_vec3 normal = fw_area_normal(self->skin[t[0]], self->skin[t[1]], self->skin[t[2]]);
        for (size_t k = 0; k < 3; k++)
            self->skin_normals[t[k]] = fw_add_scaled(self->skin_normals[t[k]], normal, self->covering->outward / 6);
    }
}

/* The skin's normals, smoothed over the garment, which bridges the lips and nostrils. `sums` is room for as many. */
static void place_garment(const pose *self, fw_vec3 *sums) {
    const fw_surface *garment = self->covering->garment;
    for (size_t n = 0; n < garment->node_count; n++) {
        self->garment[n] = fw_add(garment->positions[n], self->motions[n]);
        self->outward[n] = fw_normalize(fw_anchor_sample(&self->covering->roots[n].anchor, self->skin_normals));
    }
    for (size_t round = 0; round < SMOOTHING_ROUNDS; round++) {
        memcpy(sums, self->outward, garment->node_count * sizeof *sums);
        for (const uint32_t *t = garment->triangles; t < garment->triangles + 3 * garment->triangle_count; t += 3) {
            fw_vec3 sum = fw_add(fw_add(self->outward[t[0]], self->outward[t[1]]), self->outward[t[2]]);
            for (size_t k = 0; k < 3; k++)
                sums[t[k]] = fw_add(sums[t[k]], sum);
        }
        for (size_t n = 0; n < garment->node_count; n++)
            self->outward[n] = fw_normalize(sums[n]);
    }
}

/* False if it can go no higher. */
static bool lift(const pose *self, uint32_t node, double by, double highest) {
    by = fw_min(by, highest - self->lifts[node]);
    if (by <= 0)
        return false;
    self->garment[node] = fw_add_scaled(self->garment[node], self->outward[node], by);
    self->lifts[node] += by;
    self->lifted_in[node] = self->round;
    return true;
}

/* How differently a contact's two sides have moved. */
static double slip_of(const pose *self, const fw_contact *each) {
    fw_vec3 own = (each->is_of_skin ? self->skin_motions : self->motions)[each->node];
    return fw_distance(own, fw_anchor_sample(&each->anchor, each->is_of_skin ? self->motions : self->skin_motions));
}

/* False for most: their two sides have moved alike, or have not been lifted since they were looked at. */
static bool may_be_closing(const pose *self, const fw_contact *each, const fw_anchor *now) {
    if (self->round > 1) {
        const uint32_t *nodes = each->is_of_skin ? now->vertices : &each->node;
        for (size_t k = 0; k < (each->is_of_skin ? 3 : 1); k++)
            if (self->lifted_in[nodes[k]] + 1 >= self->round)
                return true;
        return false;
    }
    return slip_of(self, each) > each->gap * (1 - KEPT_SHARE) / 2;
}

/* A gap shrinks with the skin under it. */
static double least_gap(const pose *self, const fw_contact *each, uint32_t skin_node) {
    double area = self->covering->skin->areas[skin_node];
    return KEPT_SHARE * each->gap * (area > 0 ? sqrt(fw_min(1, fw_length(self->skin_normals[skin_node]) / area)) : 0);
}

static bool lift_node(const pose *self, const fw_contact *each, fw_anchor *now) {
    *now = fw_walk_toward(self->covering->skin, self->skin, *now, self->garment[each->node]);
    fw_vec3 normal = fw_normalize(fw_anchor_sample(now, self->skin_normals));
    double gap = fw_height_of(fw_sub(self->garment[each->node], fw_anchor_sample(now, self->skin)), normal);
    double least = least_gap(self, each, fw_heaviest_vertex(now));
    double gain = fw_dot(normal, self->outward[each->node]);
    return gap < least && gain > FW_ALONG &&
           lift(self, each->node, (OVERSHOOT * least - gap) / gain, HIGHEST_LIFT * slip_of(self, each));
}

static bool lift_triangle(const pose *self, const fw_contact *each, fw_anchor *now) {
    fw_vec3 point = self->skin[each->node];
    *now = fw_walk_toward(self->covering->garment, self->garment, *now, point);
    fw_vec3 normal = fw_scale(fw_normal_at(now, self->garment), each->side);
    fw_vec3 outward = fw_normalize(fw_anchor_sample(now, self->outward));

    /* Where the garment has folded, as between lips that roll in, its own normal says nothing. */
    normal = fw_dot(normal, outward) > FW_ALONG ? normal : outward;
    double gap = fw_height_of(fw_sub(fw_anchor_sample(now, self->garment), point), normal);
    double least = least_gap(self, each, each->node);
    if (!(gap < least))
        return false;

    /* The least change of the corners that lifts this point of the triangle. */
    const double *w = now->weights;
    double by = (OVERSHOOT * least - gap) / fw_dot(normal, outward) / (w[0] * w[0] + w[1] * w[1] + w[2] * w[2]);
    bool has_moved = false;
    for (size_t k = 0; k < 3; k++)
        has_moved |= lift(self, now->vertices[k], w[k] * by, HIGHEST_LIFT * slip_of(self, each));
    return has_moved;
}

/* `shares` is room for one number a node. */
static void spread(const pose *self, double *shares) {
    const fw_surface *garment = self->covering->garment;
    for (uint32_t n = 0; n < garment->node_count; n++) {
        const uint32_t *fan = garment->corners.starts + n;
        double sum = 0;
        for (size_t i = fan[0]; i < fan[1]; i++)
            for (size_t step = 1; step < 3; step++)
                sum += self->lifts[fw_surface_next_node(garment, garment->corners.items[i], step)];
        shares[n] = sum > 0 ? SPREAD * sum / (2 * (fan[1] - fan[0])) : 0;
    }
    for (uint32_t n = 0; n < garment->node_count; n++)
        lift(self, n, INFINITY, shares[n]);
}

/* A coat goes up with the shirt under it. */
static void lift_outer_layers(const pose *self) {
    for (size_t layer = 1; layer < MAX_LAYERS; layer++) {
        for (size_t n = 0; n < self->covering->garment->node_count; n++) {
            const fw_anchor *inner = &self->covering->inner_layers[n];
            double below = 0;
            for (size_t k = 0; k < 3; k++)
                below += inner->weights[k] * self->lifts[inner->vertices[k]];
            self->lifts[n] = fw_max(self->lifts[n], below);
        }
    }
}

bool fw_keep_clear(fw_context *ctx, const fw_covering *covering, const fw_vec3 *body_motions, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    size_t count = covering->garment->node_count;
    pose self = {.covering = covering,
                 .skin_motions = body_motions,
                 .motions = motions,
                 .skin = FW_NEW_UNSET(ctx, &scratch, fw_vec3, covering->skin->node_count),
                 .skin_normals = FW_NEW(ctx, &scratch, fw_vec3, covering->skin->node_count),
                 .garment = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count),
                 .outward = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count),
                 .lifts = FW_NEW(ctx, &scratch, double, count),
                 .lifted_in = FW_NEW(ctx, &scratch, uint8_t, count)};
    fw_vec3 *sums = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    double *shares = FW_NEW_UNSET(ctx, &scratch, double, count);
    fw_anchor *anchors = FW_NEW_UNSET(ctx, &scratch, fw_anchor, covering->count);
    if (!self.skin || !self.skin_normals || !self.garment || !self.outward || !self.lifts || !self.lifted_in || !sums ||
        !shares || !anchors)
        return false;
    place_skin(&self);
    place_garment(&self, sums);
    for (size_t i = 0; i < covering->count; i++)
        anchors[i] = covering->contacts[i].anchor;

    for (bool has_lifted = true; has_lifted && ++self.round <= MAX_ROUNDS;) {
        has_lifted = false;
        for (size_t i = 0; i < covering->count; i++) {
            const fw_contact *each = &covering->contacts[i];
            if (may_be_closing(&self, each, &anchors[i]))
                has_lifted |=
                    each->is_of_skin ? lift_triangle(&self, each, &anchors[i]) : lift_node(&self, each, &anchors[i]);
        }
        if (has_lifted && self.round <= SPREADING_ROUNDS)
            spread(&self, shares);
        if (!fw_check_running(ctx))
            return false;
    }
    lift_outer_layers(&self);
    for (size_t n = 0; n < count; n++)
        motions[n] = fw_add_scaled(motions[n], self.outward[n], self.lifts[n]);
    return true;
}
