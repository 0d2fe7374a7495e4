#include "deform/transfer/solids.h"

/* A match agrees with a rigid motion within this share of the piece's largest motion. */
#define AGREEMENT 0.1
/* A piece bends if this share of it disagrees even after smoothing, which wipes out stray matches along a bite. */
#define BENT_SHARE 0.1

enum {
    TRIALS = 12,
    MAX_VOTERS = 400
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
        fw_pose pose = fw_pose_fit(from, to, NULL, 4, false);
        double support = weigh_votes(votes, &pose);
        best = support > most ? pose : best;
        most = fw_max(most, support);
    }
    weigh_votes(votes, &best);
    return fw_pose_fit(votes->from, votes->to, votes->weights, votes->count, false);
}

/* The turn is the source's. The shift is that of the agreeing matches, in the face's proportions. */
static fw_pose move_on_target(const fw_correspondence *map, const fw_vec3 *matched, const ballot *votes,
                              const fw_pose *consensus, double adapt) {
    fw_pose pose = {.rotation = consensus->rotation, .scale = 1};
    double total = 0;
    bool is_still = true;
    for (size_t i = 0; i < votes->count; i++) {
        if (votes->weights[i] == 0)
            continue;
        uint32_t node = votes->nodes[i];
        fw_vec3 adapted = fw_mat3_apply(&map->proportions.wide[node], matched[node]);
        fw_vec3 motion = fw_add_scaled(matched[node], fw_sub(adapted, matched[node]), adapt);
        is_still = is_still && fw_is_zero(motion);
        total += votes->weights[i];
        pose.from_centre = fw_add_scaled(pose.from_centre, map->target.positions[node], votes->weights[i]);
        pose.to_centre = fw_add_scaled(pose.to_centre, fw_add(map->target.positions[node], motion), votes->weights[i]);
    }
    if (is_still)
        return (fw_pose){.rotation = fw_mat3_identity(), .scale = 1};
    pose.from_centre = fw_scale(pose.from_centre, 1 / total);
    pose.to_centre = fw_scale(pose.to_centre, 1 / total);
    return pose;
}

static bool is_bent(const fw_correspondence *map, size_t piece, const fw_vec3 *dissent) {
    const uint32_t *nodes = fw_piece_nodes(map->target.pieces, piece);
    double area = 0;
    for (size_t i = 0; i < fw_piece_size(map->target.pieces, piece); i++)
        area += dissent[nodes[i]].x > 0.9 ? map->target.surface->areas[nodes[i]] : 0;
    return area > BENT_SHARE * map->target.pieces->areas[piece];
}

bool fw_stiffen_solids(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *matched, double adapt,
                       fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = map->target.pieces;
    fw_pose *poses = FW_NEW(ctx, &scratch, fw_pose, pieces->count); /* scale 0: leave the piece as it is */
    fw_vec3 *dissent = FW_NEW(ctx, &scratch, fw_vec3, map->node_count);
    if (!poses || !dissent)
        return false;
    bool any_moves = false;
    for (size_t p = 0; p < pieces->count; p++) {
        if (pieces->kinds[p] != FW_PIECE_SOLID)
            continue;
        ballot votes;
        collect_votes(map, matched, p, &votes);
        if (votes.tolerance2 == 0)
            continue;
        any_moves = true;
        fw_pose consensus = find_consensus(&votes);
        poses[p] = move_on_target(map, matched, &votes, &consensus, adapt);
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++) {
            uint32_t n = fw_piece_nodes(pieces, p)[i];
            fw_vec3 moved = fw_add(map->origins[n], matched[n]);
            dissent[n].x = fw_distance2(fw_pose_point(&consensus, map->origins[n]), moved) > votes.tolerance2;
        }
    }
    if (any_moves)
        fw_membrane_smooth(&map->target.membrane, dissent);
    for (size_t p = 0; p < pieces->count; p++) {
        if (poses[p].scale == 0 || is_bent(map, p, dissent))
            continue;
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++) {
            uint32_t n = fw_piece_nodes(pieces, p)[i];
            motions[n] = fw_sub(fw_pose_point(&poses[p], map->target.positions[n]), map->target.positions[n]);
        }
    }
    return true;
}
