#include "registration/descriptors.h"

/* What a difference of curvature, of normal and of lip counts beside a distance. */
#define CURVATURE_WEIGHT 1.0
#define NORMAL_WEIGHT 0.03
#define LIP_SIDE_WEIGHT 0.05
/* Samples count the curvature for more still, so that the rims of lips and lids get their own. */
#define SAMPLED_CURVATURE_FACTOR 6

enum {
    MAX_CANDIDATES = 6000,
    MAX_SPECK_NODES = 6
};

static void measure_curvatures(const fw_described_surface *described) {
    const fw_surface *surface = described->surface;
    fw_vec3 *curvatures = described->curvatures;
    for (size_t n = 0; n < surface->node_count; n++)
        curvatures[n] = fw_surface_has_node(surface, n) ? surface->positions[n] : fw_vec(0, 0, 0);
    fw_laplacian_smooth(&described->head->laplacian, curvatures);
    for (size_t n = 0; n < surface->node_count; n++)
        curvatures[n] =
            fw_surface_has_node(surface, n) ? fw_sub(curvatures[n], surface->positions[n]) : fw_vec(0, 0, 0);
}

bool fw_describe_surface(fw_context *ctx, fw_arena *arena, const fw_head *head, fw_piece_kind kind, fw_vec3 *positions,
                         fw_described_surface *described) {
    const bool *is_kept = fw_nodes_of_kind(ctx, arena, head->pieces, kind);
    if (!is_kept)
        return false;
    *described = (fw_described_surface){head, head->pieces, kind,
                                        fw_surface_select(ctx, arena, head->surface, is_kept, positions),
                                        FW_NEW_UNSET(ctx, arena, fw_vec3, head->surface->node_count)};
    if (!described->surface || !described->curvatures)
        return false;
    measure_curvatures(described);
    return true;
}

static void update_halves(void *argument, size_t begin, size_t end) {
    const fw_described_surface *described = argument;
    if (begin == 0)
        measure_curvatures(described);
    if (end == 2)
        fw_surface_refit(described->surface);
}

bool fw_update_description(fw_context *ctx, fw_described_surface *described) {
    return fw_parallel_for(ctx, 2, 1, update_halves, described);
}

static fw_vec3 outward(const fw_described_surface *described, fw_vec3 normal) {
    return fw_scale(normal, described->pieces->is_inverted ? -1 : 1);
}

fw_descriptor fw_describe_anchor(const fw_described_surface *described, const fw_anchor *anchor) {
    double lip_side = 0;
    for (size_t k = 0; k < 3; k++)
        lip_side += anchor->weights[k] * (double)described->head->lip_sides[anchor->vertices[k]];
    return (fw_descriptor){
        fw_anchor_sample(anchor, described->surface->positions), fw_anchor_sample(anchor, described->curvatures),
        outward(described, fw_normalize(fw_anchor_sample(anchor, described->surface->normals))), lip_side};
}

fw_descriptor fw_describe_node(const fw_described_surface *described, size_t node) {
    return (fw_descriptor){described->surface->positions[node], described->curvatures[node],
                           outward(described, described->surface->normals[node]), described->head->lip_sides[node]};
}

double fw_descriptor_distance2(const fw_descriptor *a, const fw_descriptor *b) {
    return fw_distance2(a->position, b->position) +
           CURVATURE_WEIGHT * CURVATURE_WEIGHT * fw_distance2(a->curvature, b->curvature);
}

typedef struct comparison {
    const fw_described_surface *described;
    const fw_descriptor *wanted;
    uint32_t piece;
} comparison;

static double unlikeness(const void *argument, const fw_match *candidate) {
    const comparison *self = argument;
    if (self->piece != FW_NONE && self->piece != self->described->pieces->piece_of_node[candidate->anchor.vertices[0]])
        return INFINITY;
    fw_descriptor found = fw_describe_anchor(self->described, &candidate->anchor);
    double opposition = fw_max(0, -found.lip_side * self->wanted->lip_side);
    return 4 * LIP_SIDE_WEIGHT * LIP_SIDE_WEIGHT * opposition +
           CURVATURE_WEIGHT * CURVATURE_WEIGHT * fw_distance2(found.curvature, self->wanted->curvature) +
           NORMAL_WEIGHT * NORMAL_WEIGHT * fw_distance2(found.normal, self->wanted->normal);
}

fw_match fw_match_descriptor(const fw_described_surface *described, const fw_descriptor *spot, double reach,
                             uint32_t piece) {
    return fw_bvh_search(described->surface->bvh,
                         &(fw_query){spot->position, reach * reach, unlikeness, &(comparison){described, spot, piece}});
}

double fw_distance_to_foci(fw_foci foci, fw_vec3 position) {
    double nearest = foci.count ? INFINITY : 0;
    for (size_t i = 0; i < foci.count; i++)
        nearest = fw_min(nearest, fw_distance2(position, foci.points[i]));
    return sqrt(nearest);
}

typedef struct candidate {
    fw_descriptor spot;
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
static bool is_worth_sampling(const fw_described_surface *described, size_t node) {
    size_t piece = described->pieces->piece_of_node[node];
    return fw_surface_has_node(described->surface, node) && (described->pieces->kinds[piece] == FW_PIECE_SKIN ||
                                                             fw_piece_size(described->pieces, piece) > MAX_SPECK_NODES);
}

/* Takes every so many nodes, counting them by importance, so that a body does not crowd out its face. */
static size_t list_candidates(const fw_described_surface *described, const double *importances, candidate *list) {
    double total = 0;
    for (size_t n = 0; n < described->surface->node_count; n++)
        total += importances[n];
    size_t count = 0;
    double owed = 0;
    for (uint32_t n = 0; n < described->surface->node_count && count < MAX_CANDIDATES; n++) {
        if (importances[n] == 0)
            continue;
        owed += fw_min(1, MAX_CANDIDATES * importances[n] / total);
        if (owed < 1)
            continue;
        owed -= 1;
        fw_descriptor spot = fw_describe_node(described, n);
        spot.curvature = fw_scale(spot.curvature, SAMPLED_CURVATURE_FACTOR);
        list[count++] = (candidate){spot, importances[n], INFINITY, n};
    }
    return count;
}

uint32_t *fw_farthest_point_sample(fw_context *ctx, fw_arena *arena, const fw_described_surface *described,
                                   fw_foci foci, double radius, size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = described->surface;
    double *importances = FW_NEW_UNSET(ctx, &scratch, double, surface->node_count);
    candidate *candidates = FW_NEW_UNSET(ctx, &scratch, candidate, MAX_CANDIDATES);
    uint32_t *nodes = FW_NEW_UNSET(ctx, arena, uint32_t, *count);
    if (!importances || !candidates || !nodes)
        return NULL;
    const float *focus = described->head->focus;
    for (size_t n = 0; n < surface->node_count; n++) {
        bool counts = is_worth_sampling(described, n) &&
                      (!focus || focus[n] > 0.5F || fw_kind_of_node(described->pieces, n) != FW_PIECE_SKIN);
        importances[n] = counts ? importance_at(surface->positions[n], foci, radius) : 0;
    }
    size_t candidate_count = list_candidates(described, importances, candidates);
    *count = fw_min_size(*count, candidate_count);
    for (size_t k = 0, next = 0; k < *count; k++) {
        nodes[k] = candidates[next].node;
        fw_descriptor taken = candidates[next].spot;
        double best = -1;
        for (size_t i = 0; i < candidate_count; i++) {
            candidate *other = &candidates[i];
            other->score = fw_min(other->score, other->importance * fw_descriptor_distance2(&other->spot, &taken));
            next = other->score > best ? i : next;
            best = fw_max(best, other->score);
        }
    }
    return nodes;
}
