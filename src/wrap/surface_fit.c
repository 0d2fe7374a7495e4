/* Non-rigid ICP with a screened Laplacian as the regularizer, after Amberg, Romdhani and Vetter (2007): each round
 * minimizes Σ hold · area · |d − gap|² / length² + |∇d|² over the displacements d, with a shorter length. The Laplacian
 * runs along the surface, so lips and lids do not pull on each other. */
#include "wrap/surface_fit.h"

#define LEAST_PULL 1e-9
/* Normals that differ by more than the first cosine are no match, and by less than the second a whole one. */
#define WORST_AGREEMENT 0.2
#define GOOD_AGREEMENT 0.7

typedef struct round_plan {
    double length;    /* over which a pull spreads */
    double tolerance; /* a farther match counts for little */
} round_plan;

/* In the unit of a fit, 6 cm: from a cheek's width down to half a millimetre. */
static const round_plan ROUNDS[] = {{0.1, 0.06}, {0.05, 0.05}, {0.025, 0.04}, {0.012, 0.03}, {0.006, 0.025}};

typedef struct fit {
    const fw_head *head;
    const fw_described_surface *reference;
    fw_described_surface own;
    const double *weights;
    const round_plan *plan;
    const fw_vec3 *start;
    double *holds;
    fw_vec3 *gaps;
} fit;

static bool is_drawn(const fit *self, size_t node) {
    const fw_anatomy *anatomy = self->head->anatomy;
    return fw_surface_has_node(self->own.surface, node) && !self->head->is_left_out[node] &&
           !(fw_has_face(anatomy) && anatomy->mouth[node].role >= FW_MOUTH_LINING);
}

static void match_node(const fit *self, size_t node) {
    double tolerance = self->plan->tolerance;
    fw_descriptor here = fw_describe_node(&self->own, node);
    fw_match match = fw_match_descriptor(self->reference, &here, 4 * tolerance, FW_NONE);
    if (match.triangle == FW_NONE)
        return;

    /* Across a hole, or past the scan's end, the skin only follows its neighbours. */
    fw_descriptor there = fw_describe_anchor(self->reference, &match.anchor);
    fw_vec3 gap = fw_sub(there.position, here.position);
    if (fw_anchor_is_on_border(self->reference->surface, &match.anchor) &&
        !fw_surface_is_border(self->own.surface, node))
        return;

    /* The inside of a lid or a lip has other skin between it and the scan. */
    double nearest = sqrt(fw_bvh_closest(self->own.surface->bvh, there.position).cost);
    double hold = fw_ramp(fw_length(gap) - 1.5 * nearest, 0.02, 0.005) *
                  fw_ramp(fw_dot(here.normal, there.normal), WORST_AGREEMENT, GOOD_AGREEMENT);
    self->holds[node] = hold / pow(1 + fw_length2(gap) / (tolerance * tolerance), 2);

    double weight = self->weights ? fw_min(self->weights[node], 1) : 1;
    self->gaps[node] = fw_scale(fw_sub(there.position, self->start[node]), weight);
}

static void match_range(void *argument, size_t begin, size_t end) {
    const fit *self = argument;
    for (size_t n = begin; n < end; n++) {
        self->holds[n] = 0;
        self->gaps[n] = fw_vec(0, 0, 0);
        if (is_drawn(self, n))
            match_node(self, n);
    }
}

static bool run_round(fw_context *ctx, fit *self, double stiffness, fw_vec3 *positions) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *skin = self->head->pieces->skin;
    double *pulls = FW_NEW_UNSET(ctx, &scratch, double, skin->node_count);
    if (!pulls || !fw_update_description(ctx, &self->own) ||
        !fw_parallel_for(ctx, skin->node_count, 256, match_range, self))
        return false;

    /* A faint pull toward no change keeps what is far from every match in place. */
    double length = stiffness * self->plan->length;
    for (size_t n = 0; n < skin->node_count; n++) {
        double area = self->own.surface->areas[n];
        double to_match = self->holds[n] * area / (length * length);
        pulls[n] = to_match + area + LEAST_PULL;
        self->gaps[n] = fw_scale(self->gaps[n], to_match / pulls[n]);
    }
    fw_screened_laplacian laplacian;
    if (!fw_laplacian_create(ctx, &scratch, skin, pulls, &laplacian))
        return false;
    fw_laplacian_smooth(&laplacian, self->gaps);
    for (size_t n = 0; n < skin->node_count; n++)
        positions[n] = fw_add(self->start[n], self->gaps[n]);
    return true;
}

bool fw_fit_surface(fw_context *ctx, const fw_described_surface *skin, const fw_described_surface *reference,
                    const double *weights, double stiffness, double *holds) {
    FW_SCOPED_ARENA(scratch);
    const fw_head *head = skin->head;
    fw_vec3 *positions = skin->surface->positions;
    size_t count = head->surface->node_count;
    fw_vec3 *start = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    fit self = {.head = head,
                .own = *skin,
                .reference = reference,
                .weights = weights,
                .start = start,
                .gaps = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count)};
    if (!start || !self.gaps)
        return false;
    self.holds = holds;
    memcpy(start, positions, count * sizeof *start);
    for (self.plan = ROUNDS; self.plan < ROUNDS + FW_LENGTH(ROUNDS); self.plan++)
        if (!run_round(ctx, &self, stiffness, positions))
            return false;
    return true;
}
