#include "registration/matching.h"

/* Uncertainty begins at this distance, and is complete at twice it. */
#define FAR_MATCH 0.05
/* Neighbours' matches may lie this many times as far apart as they do themselves. Uncertainty is complete at TEAR more.
 */
#define STRETCH 2
#define TEAR 0.03
/* Matches beyond this are not worth a wide search for the most alike spot. */
#define REACH 0.3

enum {
    PROBES_PER_PIECE = 48
};

typedef struct matching {
    const fw_described_surface *source, *target;
    fw_match *matches;
} matching;

static void match_range(void *argument, size_t begin, size_t end) {
    const matching *self = argument;
    for (size_t n = begin; n < end; n++) {
        if (!fw_surface_has_node(self->target->surface, n))
            continue;
        fw_descriptor spot = fw_describe_node(self->target, n);
        self->matches[n] = fw_match_descriptor(self->source, &spot, REACH, FW_NONE);
        if (self->matches[n].triangle == FW_NONE) {
            self->matches[n] = fw_bvh_closest(self->source->surface->bvh, spot.position);
            self->matches[n].cost = fw_max(self->matches[n].cost, REACH * REACH);
        }
    }
}

static uint32_t matched_piece(const matching *self, uint32_t node) {
    return self->source->pieces->piece_of_node[self->matches[node].anchor.vertices[0]];
}

/* The one piece of the source that matches a piece nearly as well as all together do, or FW_NONE. */
static uint32_t find_twin(const matching *self, const uint32_t *nodes, size_t size) {
    size_t stride = fw_divide_up(size, PROBES_PER_PIECE);
    double least = 0;
    for (size_t i = 0; i < size; i += stride)
        least += 2 * (self->matches[nodes[i]].cost + 1e-4);
    uint32_t twin = FW_NONE;
    for (size_t i = 0; i < size; i += stride) {
        uint32_t piece = matched_piece(self, nodes[i]);
        size_t first = 0;
        while (matched_piece(self, nodes[first]) != piece)
            first += stride;
        double cost = first == i ? 0 : INFINITY;
        for (size_t j = 0; j < size && cost < least; j += stride) {
            fw_descriptor spot = fw_describe_node(self->target, nodes[j]);
            fw_match match = fw_match_descriptor(self->source, &spot, fw_min(sqrt(least - cost), REACH), piece);
            cost += match.triangle == FW_NONE ? INFINITY : match.cost;
        }
        twin = cost < least ? piece : twin;
        least = fw_min(least, cost);
    }
    return twin;
}

/* Teeth touch and lashes lie in layers, so a piece with a twin takes all its matches from that. */
static void keep_to_twins(void *argument, size_t begin, size_t end) {
    const matching *self = argument;
    const fw_pieces *pieces = self->target->pieces;
    for (size_t p = begin; p < end; p++) {
        const uint32_t *nodes = fw_piece_nodes(pieces, p);
        if (pieces->kinds[p] == FW_PIECE_SKIN || !fw_surface_has_node(self->target->surface, nodes[0]))
            continue;
        uint32_t twin = find_twin(self, nodes, fw_piece_size(pieces, p));
        for (size_t i = 0; twin != FW_NONE && i < fw_piece_size(pieces, p); i++) {
            if (matched_piece(self, nodes[i]) == twin)
                continue;
            fw_descriptor spot = fw_describe_node(self->target, nodes[i]);
            fw_match match = fw_match_descriptor(self->source, &spot, REACH, twin);
            self->matches[nodes[i]] = match.triangle == FW_NONE ? self->matches[nodes[i]] : match;
        }
    }
}

bool fw_match_nodes(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                    fw_match *matches, double *uncertainties) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = target->surface;
    matching self = {source, target, matches};
    fw_descriptor *found = FW_NEW_UNSET(ctx, &scratch, fw_descriptor, surface->node_count);
    if (!found || !fw_parallel_for(ctx, surface->node_count, 256, match_range, &self) ||
        !fw_parallel_for(ctx, target->pieces->count, 2, keep_to_twins, &self))
        return false;
    for (size_t n = 0; n < surface->node_count; n++) {
        if (fw_surface_has_node(surface, n)) {
            found[n] = fw_describe_anchor(source, &matches[n].anchor);
            uncertainties[n] = fw_smoothstep(sqrt(matches[n].cost) / FAR_MATCH - 1);
        }
    }
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++) {
        uint32_t a = surface->triangles[corner];
        uint32_t b = fw_surface_next_node(surface, corner, 1);
        fw_descriptor ends[2] = {fw_describe_node(target, a), fw_describe_node(target, b)};
        double tear = sqrt(fw_descriptor_distance2(&found[a], &found[b])) -
                      STRETCH * sqrt(fw_descriptor_distance2(&ends[0], &ends[1]));
        uncertainties[a] = fw_max(uncertainties[a], fw_smoothstep(tear / TEAR));
        uncertainties[b] = fw_max(uncertainties[b], fw_smoothstep(tear / TEAR));
    }
    return true;
}
