#include "transfer/solids.h"

/* A match agrees with a rigid motion within this share of the piece's largest motion. */
#define AGREEMENT 0.1
/* A piece bends if this share of it disagrees even after smoothing, which wipes out stray matches along a bite. */
#define BENT_SHARE 0.1

enum {
    TRIALS = 12,
    MAX_VOTERS = 400,
    MAX_SHARED_BODIES = 32
};

typedef struct ballot {
    size_t count;
    uint32_t nodes[MAX_VOTERS];
    fw_vec3 from[MAX_VOTERS], to[MAX_VOTERS];
    double areas[MAX_VOTERS], weights[MAX_VOTERS];
    double tolerance2;
} ballot;

static void collect_votes(const fw_correspondence *map, const fw_vec3 *matched, size_t piece, ballot *votes) {
    const uint32_t *nodes = fw_piece_nodes(map->target.pieces, piece);
    size_t size = fw_piece_size(map->target.pieces, piece);
    votes->count = fw_min_size(size, MAX_VOTERS);
    votes->tolerance2 = 0;
    for (size_t i = 0; i < size; i++)
        votes->tolerance2 = fw_max(votes->tolerance2, AGREEMENT * AGREEMENT * fw_length2(matched[nodes[i]]));
    for (size_t i = 0; i < votes->count; i++) {
        uint32_t node = votes->nodes[i] = nodes[i * size / votes->count];
        votes->from[i] = map->origins[node];
        votes->to[i] = fw_add(map->origins[node], matched[node]);
        votes->areas[i] = map->target.surface->areas[node];
    }
}

/* Sets the weights, and returns their sum. */
static double weigh_votes(ballot *votes, const fw_pose *pose) {
    double support = 0;
    for (size_t i = 0; i < votes->count; i++) {
        double miss = fw_distance2(fw_pose_point(pose, votes->from[i]), votes->to[i]) / votes->tolerance2;
        support += votes->weights[i] = votes->areas[i] * fw_max(0, 1 - miss);
    }
    return support;
}

/* Fischler and Bolles, "Random sample consensus" (1981), with a fixed sequence. Standing still is tried first. */
static fw_pose find_consensus(ballot *votes) {
    fw_pose best = {.rotation = fw_mat3_identity(), .scale = 1};
    double most = weigh_votes(votes, &best);
    uint32_t sequence = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        fw_vec3 from[4];
        fw_vec3 to[4];
        for (size_t k = 0; k < 4; k++) {
            sequence += 2654435761U; /* steps of the golden ratio */
            size_t i = sequence * votes->count >> 32;
            from[k] = votes->from[i];
            to[k] = votes->to[i];
        }
        fw_pose pose = fw_procrustes(from, to, NULL, 4, false);
        double support = weigh_votes(votes, &pose);
        best = support > most ? pose : best;
        most = fw_max(most, support);
    }
    weigh_votes(votes, &best);
    return fw_procrustes(votes->from, votes->to, votes->weights, votes->count, false);
}

/* Pieces that the source moves alike, such as the teeth of one jaw, with sums over their agreeing matches. */
typedef struct body {
    fw_pose consensus;
    double weight;
    fw_vec3 positions, motions;
} body;

typedef struct skeleton {
    body *bodies;
    size_t count;
} skeleton;

/* Leaves the votes weighed for the body. */
static uint32_t find_body(skeleton *known, ballot *votes) {
    fw_pose own = find_consensus(votes);
    double support = weigh_votes(votes, &own);
    for (uint32_t b = 0; b < fw_min_size(known->count, MAX_SHARED_BODIES); b++)
        if (weigh_votes(votes, &known->bodies[b].consensus) > 0.5 * support)
            return b;
    weigh_votes(votes, &own);
    known->bodies[known->count].consensus = own;
    return (uint32_t)known->count++;
}

static void add_votes(const fw_correspondence *map, const fw_vec3 *matched, const ballot *votes, double adapt,
                      body *sums) {
    for (size_t i = 0; i < votes->count; i++) {
        uint32_t node = votes->nodes[i];
        fw_vec3 adapted = fw_mat3_apply(&map->proportions.wide[node], matched[node]);
        fw_vec3 motion = fw_add_scaled(matched[node], fw_sub(adapted, matched[node]), adapt);
        sums->weight += votes->weights[i];
        sums->positions = fw_add_scaled(sums->positions, map->target.positions[node], votes->weights[i]);
        sums->motions = fw_add_scaled(sums->motions, motion, votes->weights[i]);
    }
}

/* The turn is the source's. The shift is that of the agreeing matches, in the face's proportions. */
static fw_vec3 motion_at(const body *self, fw_vec3 position) {
    if (fw_is_zero(self->motions))
        return self->motions;
    fw_vec3 arm = fw_add_scaled(position, self->positions, -1 / self->weight);
    return fw_add_scaled(fw_sub(fw_mat3_apply(&self->consensus.rotation, arm), arm), self->motions, 1 / self->weight);
}

static bool is_bent(const fw_correspondence *map, size_t piece, const fw_vec3 *dissent) {
    const uint32_t *nodes = fw_piece_nodes(map->target.pieces, piece);
    double area = 0;
    for (size_t i = 0; i < fw_piece_size(map->target.pieces, piece); i++)
        area += dissent[nodes[i]].x > 0.9 ? map->target.surface->areas[nodes[i]] : 0;
    return area > BENT_SHARE * map->target.pieces->areas[piece];
}

static void mark_dissent(const fw_correspondence *map, const fw_vec3 *matched, size_t piece, const fw_pose *consensus,
                         double tolerance2, fw_vec3 *dissent) {
    for (size_t i = 0; i < fw_piece_size(map->target.pieces, piece); i++) {
        uint32_t n = fw_piece_nodes(map->target.pieces, piece)[i];
        fw_vec3 moved = fw_add(map->origins[n], matched[n]);
        dissent[n].x = fw_distance2(fw_pose_point(consensus, map->origins[n]), moved) > tolerance2;
    }
}

bool fw_stiffen_solids(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *matched, double adapt,
                       fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = map->target.pieces;
    skeleton known = {FW_NEW(ctx, &scratch, body, pieces->count), 0};
    uint32_t *body_of_piece = fw_arena_unset_indices(ctx, &scratch, pieces->count);
    fw_vec3 *dissent = FW_NEW(ctx, &scratch, fw_vec3, map->node_count);
    if (!known.bodies || !body_of_piece || !dissent)
        return false;
    for (size_t p = 0; p < pieces->count; p++) {
        if (pieces->kinds[p] != FW_PIECE_SOLID)
            continue;
        ballot votes;
        collect_votes(map, matched, p, &votes);
        if (votes.tolerance2 == 0)
            continue;
        body_of_piece[p] = find_body(&known, &votes);
        body *own = &known.bodies[body_of_piece[p]];
        add_votes(map, matched, &votes, adapt, own);
        mark_dissent(map, matched, p, &own->consensus, votes.tolerance2, dissent);
    }
    if (known.count > 0)
        fw_laplacian_smooth(&map->solid_smoother, dissent);
    for (size_t p = 0; p < pieces->count; p++) {
        if (body_of_piece[p] == FW_NONE || is_bent(map, p, dissent))
            continue;
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++) {
            uint32_t n = fw_piece_nodes(pieces, p)[i];
            motions[n] = motion_at(&known.bodies[body_of_piece[p]], map->target.positions[n]);
        }
    }
    return true;
}
