#include "deform/transfer/relief.h"

/* What a difference of lean, and of normal, counts beside a distance. */
#define LEAN_WEIGHT 1.0
#define NORMAL_WEIGHT 0.03
/* Samples count the lean for more still, so that the rims of lips and lids get their own. */
#define SAMPLED_LEAN_FACTOR 6

enum {
    MAX_CANDIDATES = 6000,
    MAX_SPECK_NODES = 6
};

bool fw_relief_create(fw_context *ctx, fw_arena *arena, const fw_head *head, fw_piece_kind kind, fw_vec3 *positions,
                      fw_relief *relief) {
    size_t count = head->surface->node_count;
    const bool *is_kept = fw_nodes_of_kind(ctx, arena, head->pieces, kind);
    if (!is_kept)
        return false;
    *relief = (fw_relief){head->pieces, fw_surface_select(ctx, arena, head->surface, is_kept, positions),
                          FW_NEW_UNSET(ctx, arena, fw_vec3, count)};
    if (!relief->surface || !relief->leans)
        return false;
    for (size_t n = 0; n < count; n++)
        relief->leans[n] = is_kept[n] ? positions[n] : fw_vec(0, 0, 0);
    fw_membrane_smooth(&head->membrane, relief->leans);
    for (size_t n = 0; n < count; n++)
        relief->leans[n] = is_kept[n] ? fw_sub(relief->leans[n], positions[n]) : fw_vec(0, 0, 0);
    return true;
}

static fw_vec3 outward(const fw_relief *relief, fw_vec3 normal) {
    return fw_scale(normal, relief->pieces->is_inverted ? -1 : 1);
}

fw_spot fw_relief_spot(const fw_relief *relief, const fw_anchor *anchor) {
    return (fw_spot){fw_anchor_sample(anchor, relief->surface->positions), fw_anchor_sample(anchor, relief->leans),
                     outward(relief, fw_normalize(fw_anchor_sample(anchor, relief->surface->normals)))};
}

fw_spot fw_relief_node(const fw_relief *relief, size_t node) {
    return (fw_spot){relief->surface->positions[node], relief->leans[node],
                     outward(relief, relief->surface->normals[node])};
}

double fw_spot_distance2(const fw_spot *a, const fw_spot *b) {
    return fw_distance2(a->position, b->position) + LEAN_WEIGHT * LEAN_WEIGHT * fw_distance2(a->lean, b->lean);
}

typedef struct comparison {
    const fw_relief *relief;
    const fw_spot *wanted;
    uint32_t piece;
} comparison;

static double unlikeness(const void *argument, const fw_match *candidate) {
    const comparison *self = argument;
    if (self->piece != FW_NONE && self->piece != self->relief->pieces->piece_of_node[candidate->anchor.vertices[0]])
        return INFINITY;
    fw_spot found = fw_relief_spot(self->relief, &candidate->anchor);
    return LEAN_WEIGHT * LEAN_WEIGHT * fw_distance2(found.lean, self->wanted->lean) +
           NORMAL_WEIGHT * NORMAL_WEIGHT * fw_distance2(found.normal, self->wanted->normal);
}

fw_match fw_relief_match(const fw_relief *relief, const fw_spot *spot, double reach, uint32_t piece) {
    return fw_bvh_search(relief->surface->bvh,
                         &(fw_query){spot->position, reach * reach, unlikeness, &(comparison){relief, spot, piece}});
}

double fw_distance_to_foci(fw_foci foci, fw_vec3 position) {
    double nearest = foci.count ? INFINITY : 0;
    for (size_t i = 0; i < foci.count; i++)
        nearest = fw_min(nearest, fw_distance2(position, foci.points[i]));
    return sqrt(nearest);
}

typedef struct candidate {
    fw_spot spot;
    double importance;
    double score; /* the squared distance to the nearest sample, times the importance */
    uint32_t node;
} candidate;

static double importance_at(fw_vec3 position, fw_foci foci, double radius) {
    double distance = fw_distance_to_foci(foci, position) / radius;
    double falloff = 1 + distance * distance;
    return 1 / (falloff * falloff);
}

/* Specks would draw the samples away from the teeth. */
static bool is_worth_sampling(const fw_relief *relief, size_t node) {
    size_t piece = relief->pieces->piece_of_node[node];
    return fw_surface_has_node(relief->surface, node) &&
           (relief->pieces->kinds[piece] == FW_PIECE_SKIN || fw_piece_size(relief->pieces, piece) > MAX_SPECK_NODES);
}

/* Takes every so many nodes, counting them by importance, so that a body does not crowd out its face. */
static size_t list_candidates(const fw_relief *relief, const double *importances, candidate *list) {
    double total = 0;
    for (size_t n = 0; n < relief->surface->node_count; n++)
        total += importances[n];
    size_t count = 0;
    double owed = 0;
    for (uint32_t n = 0; n < relief->surface->node_count && count < MAX_CANDIDATES; n++) {
        if (importances[n] == 0)
            continue;
        owed += fw_min(1, MAX_CANDIDATES * importances[n] / total);
        if (owed < 1)
            continue;
        owed -= 1;
        fw_spot spot = fw_relief_node(relief, n);
        spot.lean = fw_scale(spot.lean, SAMPLED_LEAN_FACTOR);
        list[count++] = (candidate){spot, importances[n], INFINITY, n};
    }
    return count;
}

uint32_t *fw_relief_sample(fw_context *ctx, fw_arena *arena, const fw_relief *relief, fw_foci foci, double radius,
                           size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = relief->surface;
    double *importances = FW_NEW_UNSET(ctx, &scratch, double, surface->node_count);
    candidate *candidates = FW_NEW_UNSET(ctx, &scratch, candidate, MAX_CANDIDATES);
    uint32_t *nodes = FW_NEW_UNSET(ctx, arena, uint32_t, *count);
    if (!importances || !candidates || !nodes)
        return NULL;
    for (size_t n = 0; n < surface->node_count; n++)
        importances[n] = is_worth_sampling(relief, n) ? importance_at(surface->positions[n], foci, radius) : 0;
    size_t candidate_count = list_candidates(relief, importances, candidates);
    *count = fw_min_size(*count, candidate_count);
    for (size_t k = 0, next = 0; k < *count; k++) {
        nodes[k] = candidates[next].node;
        fw_spot taken = candidates[next].spot;
        double best = -1;
        for (size_t i = 0; i < candidate_count; i++) {
            candidate *other = &candidates[i];
            other->score = fw_min(other->score, other->importance * fw_spot_distance2(&other->spot, &taken));
            next = other->score > best ? i : next;
            best = fw_max(best, other->score);
        }
    }
    return nodes;
}
