/* Iterated matches of samples from both heads, trusted more each round. The dense system's size is set by the number
 * of samples, not by the meshes. */
#include "registration/nonrigid_icp.h"

#include "base/tasks.h"
#include "numeric/gaussian_process.h"

/* The motion is a function of the surface as moved by this much of its curvature, so that touching lips can part. */
#define UNFOLDING 0.5
/* A pin that the surfaces pull farther than this counts for less. */
#define PIN_TOLERANCE 0.03
#define SAMPLE_RADIUS 2.0

typedef struct round_plan {
    size_t samples; /* from each head */
    double variance;
    double tolerance; /* matches that are much farther off than this count for little */
} round_plan;

/* Stiff and tolerant at first, so that whole features move, then ever looser and stricter, as in Amberg, Romdhani and
 * Vetter, "Optimal step nonrigid ICP algorithms for surface registration" (2007). The variance falls about fivefold a
 * round, the tolerance ends at a millimetre, and the samples grow as the cubic cost of a round allows. */
static const round_plan ROUNDS[] = {
    {120, 1, 0.2}, {180, 0.15, 0.1}, {250, 0.03, 0.05}, {330, 0.007, 0.03}, {450, 0.002, 0.02}};

enum {
    ROUNDS_FOR_LOOSE_PIECES = 4,
    NODES_PER_TASK = 960
};

typedef struct fit {
    const fw_head *head;
    fw_piece_kind kind;
    const fw_pins *pins;
    fw_described_surface described[2]; /* the source as it lies now, and the target */
    fw_arena sample_arenas[2];
    const uint32_t *samples[2];
    size_t sample_counts[2];
    fw_vec3 *start; /* the nodes before any round */
    fw_vec3 *sites; /* the same, unfolded */
    fw_vec3 *positions;
    const round_plan *plan;
    fw_constraint *constraints;
    fw_gaussian_process process;
    bool moves_every_kind;
} fit;

static fw_constraint constrain(const fit *self, const fw_anchor *anchor, fw_vec3 goal, fw_vec3 direction,
                               double variance) {
    double amount = fw_dot(fw_sub(goal, fw_anchor_sample(anchor, self->start)), direction);
    return (fw_constraint){fw_anchor_sample(anchor, self->sites), direction, amount, variance};
}

/* Matches a node of either head with the other head, and trusts the match as far as the way back returns to it. The
 * variance is infinite if there is no match. */
static fw_constraint match_sample(const fit *self, size_t side, uint32_t node) {
    const fw_described_surface *own = &self->described[side];
    const fw_described_surface *other = &self->described[1 - side];
    fw_descriptor here = fw_describe_node(own, node);
    /* Necks, ears and skulls start far apart, with no landmark to help. */
    double tolerance = self->plan->tolerance * (1 + 2 * fw_distance_to_foci(fw_foci_of(self->pins), here.position));
    fw_match match = fw_match_descriptor(other, &here, 4 * tolerance, FW_NONE);
    /* A match on the border usually means that the other mesh ends sooner. */
    if (match.triangle == FW_NONE ||
        (fw_anchor_is_on_border(other->surface, &match.anchor) && !fw_surface_is_border(own->surface, node)))
        return (fw_constraint){.variance = INFINITY};
    fw_descriptor there = fw_describe_anchor(other, &match.anchor);
    fw_match back = fw_match_descriptor(own, &there, 5 * tolerance, FW_NONE);
    if (back.triangle == FW_NONE)
        return (fw_constraint){.variance = INFINITY};
    fw_descriptor returned = fw_describe_anchor(own, &back.anchor);
    double doubt = 1 + (match.cost + 4 * fw_descriptor_distance2(&here, &returned)) / (tolerance * tolerance);

    /* Along the normal, so that the surfaces can slide, with a little of the way that the match itself pulls. */
    fw_vec3 gap = fw_sub(there.position, here.position);
    fw_vec3 normal = fw_normalize(fw_add(here.normal, there.normal));
    fw_vec3 direction = fw_normalize(fw_add_scaled(gap, normal, copysign(2 * tolerance, fw_dot(gap, normal))));
    fw_anchor anchor = side == FW_SOURCE ? fw_vertex_anchor(node) : match.anchor;
    if (self->head->is_left_out[fw_heaviest_vertex(&anchor)])
        return (fw_constraint){.variance = INFINITY};
    return constrain(self, &anchor, side == FW_SOURCE ? there.position : here.position, direction,
                     self->plan->variance * doubt * doubt);
}

static size_t samples_in_round(const fit *self, size_t side) {
    return fw_min_size(self->plan->samples, self->sample_counts[side]);
}

static void match_samples(void *argument, size_t begin, size_t end) {
    const fit *self = argument;
    size_t split = samples_in_round(self, FW_SOURCE);
    for (size_t i = begin; i < end; i++)
        self->constraints[i] = i < split ? match_sample(self, FW_SOURCE, self->samples[FW_SOURCE][i])
                                         : match_sample(self, FW_TARGET, self->samples[FW_TARGET][i - split]);
}

static size_t count_constraints(const fw_pins *pins) {
    return 3 * (pins->count + pins->still_count) + pins->rim_count;
}

static void add_pins(const fit *self, fw_constraint *out) {
    const fw_pins *pins = self->pins;
    fw_mat3 axes = fw_mat3_identity();
    for (size_t i = 0; i < pins->count; i++) {
        double miss =
            self->plan ? fw_distance(fw_anchor_sample(&pins->anchors[i], self->positions), pins->goals[i]) : 0;
        double variance = pins->variances[i] * (1 + miss * miss / (PIN_TOLERANCE * PIN_TOLERANCE));
        for (size_t k = 0; k < 3; k++)
            *out++ = constrain(self, &pins->anchors[i], pins->goals[i], axes.rows[k], variance);
    }
    for (size_t i = 0; i < pins->rim_count; i++)
        *out++ = constrain(self, &pins->rim_anchors[i], pins->rim_goals[i], pins->up, FW_PIN_VARIANCE / 2);
    for (size_t i = 0; i < pins->still_count; i++)
        for (size_t k = 0; k < 3; k++)
            *out++ = (fw_constraint){self->sites[pins->still_nodes[i]], axes.rows[k], 0, pins->still_variances[i]};
}

static void move_nodes(void *argument, size_t begin, size_t end) {
    const fit *self = argument;
    size_t nodes[NODES_PER_TASK];
    fw_vec3 sites[NODES_PER_TASK];
    fw_vec3 motions[NODES_PER_TASK];
    size_t count = 0;
    for (size_t n = begin; n < end; n++) {
        if (self->moves_every_kind || fw_kind_of_node(self->head->pieces, n) == self->kind) {
            sites[count] = self->sites[n];
            nodes[count++] = n;
        }
    }
    if (count > 0)
        fw_gaussian_process_evaluate(&self->process, sites, count, motions);
    for (size_t i = 0; i < count; i++)
        self->positions[nodes[i]] = fw_add(self->start[nodes[i]], motions[i]);
}

/* Meets the pins and the first `count` constraints. */
static bool bend(fw_context *ctx, fit *self, size_t count) {
    FW_SCOPED_ARENA(scratch);
    add_pins(self, self->constraints + count);
    count += count_constraints(self->pins);
    return fw_gaussian_process_fit(ctx, &scratch, self->constraints, count, &self->process) &&
           fw_parallel_for(ctx, self->head->surface->node_count, NODES_PER_TASK, move_nodes, self) &&
           fw_update_description(ctx, &self->described[FW_SOURCE]);
}

static bool run_round(fw_context *ctx, fit *self) {
    size_t sample_count = samples_in_round(self, FW_SOURCE) + samples_in_round(self, FW_TARGET);
    if (!fw_parallel_for(ctx, sample_count, 32, match_samples, self))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < sample_count; i++)
        if (isfinite(self->constraints[i].variance))
            self->constraints[count++] = self->constraints[i];
    return bend(ctx, self, count);
}

static bool take_samples(fw_context *ctx, void *argument, size_t side) {
    fit *self = argument;
    self->samples[side] = fw_farthest_point_sample(ctx, &self->sample_arenas[side], &self->described[side],
                                                   fw_foci_of(self->pins), SAMPLE_RADIUS, &self->sample_counts[side]);
    return self->samples[side];
}

static bool prepare(fw_context *ctx, fw_arena *arena, fit *self, size_t most_samples) {
    size_t node_count = self->head->surface->node_count;
    self->start = FW_NEW_UNSET(ctx, arena, fw_vec3, node_count);
    self->sites = FW_NEW_UNSET(ctx, arena, fw_vec3, node_count);
    self->constraints = FW_NEW_UNSET(ctx, arena, fw_constraint, 2 * most_samples + count_constraints(self->pins));
    if (!self->start || !self->sites || !self->constraints)
        return false;
    for (size_t n = 0; n < node_count; n++) {
        self->start[n] = self->positions[n];
        self->sites[n] = fw_add_scaled(self->positions[n], self->described[FW_SOURCE].curvatures[n], UNFOLDING);
    }
    self->sample_counts[FW_SOURCE] = self->sample_counts[FW_TARGET] = most_samples;
    return fw_run_tasks(ctx, 2, take_samples, self);
}

bool fw_nonrigid_icp(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                     const fw_pins *pins) {
    FW_SCOPED_ARENA(scratch);
    fw_piece_kind kind = source->kind;
    fit self = {.head = source->head,
                .kind = kind,
                .pins = pins,
                .described = {*source, *target},
                .positions = source->surface->positions};
    size_t round_count = kind == FW_PIECE_SKIN ? FW_LENGTH(ROUNDS) : ROUNDS_FOR_LOOSE_PIECES;
    bool ok = prepare(ctx, &scratch, &self, ROUNDS[round_count - 1].samples) && bend(ctx, &self, 0);
    for (size_t round = 0; ok && round < round_count; round++) {
        self.plan = &ROUNDS[round];
        self.moves_every_kind = kind == FW_PIECE_SKIN && round + 1 == round_count;
        ok = run_round(ctx, &self);
    }
    fw_arena_release(&self.sample_arenas[FW_SOURCE]);
    fw_arena_release(&self.sample_arenas[FW_TARGET]);
    return ok;
}
