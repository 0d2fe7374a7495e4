#include "mesh/pieces.h"

#include "numeric/linear_algebra.h"
#include "numeric/matrix.h"

/* A piece is inside the head if this share of the rays from it meet the skin, or this share meet its back. */
#define ENCLOSED_SHARE 0.85
#define BEHIND_SHARE 0.35

enum {
    RAYS_PER_PIECE = 96
};

static bool number_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface, fw_pieces *pieces) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sets = fw_sets_create(ctx, &scratch, surface->node_count);
    pieces->piece_of_node = FW_NEW_UNSET(ctx, arena, uint32_t, surface->node_count);
    if (!sets || !pieces->piece_of_node)
        return false;
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++)
        fw_sets_join(sets, surface->triangles[corner], surface->triangles[corner - corner % 3]);
    for (uint32_t n = 0; n < surface->node_count; n++) {
        uint32_t first = fw_sets_find(sets, n);
        pieces->piece_of_node[n] = first == n ? (uint32_t)pieces->count++ : pieces->piece_of_node[first];
    }
    pieces->kinds = FW_NEW(ctx, arena, fw_piece_kind, pieces->count);
    pieces->areas = FW_NEW(ctx, arena, double, pieces->count);
    pieces->is_ball = FW_NEW(ctx, arena, bool, pieces->count);
    if (!pieces->kinds || !pieces->is_ball || !pieces->areas)
        return false;
    for (size_t n = 0; n < surface->node_count; n++)
        pieces->areas[pieces->piece_of_node[n]] += surface->areas[n];
    return fw_lists_by_key(ctx, arena, pieces->piece_of_node, surface->node_count, pieces->count, &pieces->nodes);
}

static fw_vec3 piece_centre(const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    fw_vec3 centre = {0};
    for (size_t i = 0; i < fw_piece_size(pieces, piece); i++)
        centre = fw_add_scaled(centre, surface->positions[nodes[i]], surface->areas[nodes[i]] / pieces->areas[piece]);
    return centre;
}

/* A sphere, or a deep round cap of one, as many eyeballs are. An iris or a cornea may depart from it. */
static bool is_ball(const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    size_t size = fw_piece_size(pieces, piece);
    fw_vec3 centroid = piece_centre(surface, pieces, piece);
    fw_mat3 spread = {0};
    fw_vec3 skew = {0};
    for (size_t i = 0; i < size; i++) {
        fw_vec3 offset = fw_sub(surface->positions[nodes[i]], centroid);
        fw_vec3 weighted = fw_scale(offset, surface->areas[nodes[i]] / pieces->areas[piece]);
        fw_mat3_add_outer(&spread, weighted, offset);
        skew = fw_add_scaled(skew, weighted, fw_length2(offset) / 2);
    }
    double variances[3];
    double axes[9];
    fw_symmetric_eigen((const double *)&spread, 3, variances, axes);
    fw_mat3 inverse;
    if (!(variances[1] > 0.5 * variances[0] && variances[2] > 0.02 * variances[0]) ||
        !fw_mat3_invert(&spread, &inverse))
        return false;
    fw_vec3 to_centre = fw_mat3_apply(&inverse, skew); /* of the least-squares sphere */
    double radius = sqrt(fw_length2(to_centre) + variances[0] + variances[1] + variances[2]);
    double on_sphere = 0;
    for (size_t i = 0; i < size; i++)
        if (fabs(fw_distance(surface->positions[nodes[i]], fw_add(centroid, to_centre)) - radius) < 0.1 * radius)
            on_sphere += surface->areas[nodes[i]];
    return on_sphere > 0.75 * pieces->areas[piece];
}

/* Lashes and eyeballs catch clicks that were meant for the lids, so a piece's claim grows with its area too. */
static bool choose_skin(fw_context *ctx, const fw_surface *surface, const fw_location *landmarks, size_t count,
                        fw_pieces *pieces) {
    FW_SCOPED_ARENA(scratch);
    double *shares = FW_NEW(ctx, &scratch, double, pieces->count);
    if (!shares)
        return false;
    for (size_t i = 0; i < count; i++)
        shares[pieces->piece_of_node[fw_surface_anchor(surface, &landmarks[i]).vertices[0]]] += 1 / (double)count;
    size_t best = pieces->piece_of_node[surface->triangles[0]];
    for (size_t p = 0; p < pieces->count; p++)
        if ((count ? shares[p] : 1) * pieces->areas[p] > (count ? shares[best] : 1) * pieces->areas[best])
            best = p;
    for (size_t p = 0; p < pieces->count; p++) {
        bool is_peer = shares[p] >= 0.1 && pieces->areas[p] > 0.1 * pieces->areas[best] && !is_ball(surface, pieces, p);
        pieces->kinds[p] = p == best || is_peer ? FW_PIECE_SKIN : FW_PIECE_COVERING;
    }
    return true;
}

static bool encloses_negative_volume(const fw_surface *skin) {
    fw_vec3 centre = {0};
    fw_vec3 normal = {0};
    double area = 0;
    double volume = 0;
    for (size_t n = 0; n < skin->node_count; n++) {
        fw_vec3 offset = fw_sub(skin->positions[n], skin->positions[skin->triangles[0]]);
        centre = fw_add_scaled(centre, offset, skin->areas[n]);
        normal = fw_add_scaled(normal, skin->normals[n], skin->areas[n]);
        volume += skin->areas[n] * fw_dot(offset, skin->normals[n]);
        area += skin->areas[n];
    }
    return volume * area < fw_dot(centre, normal);
}

static bool is_inside_head(const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    size_t hits[3] = {0};
    for (size_t i = 0; i < RAYS_PER_PIECE; i++) {
        /* The stride is prime to the count, so that place and direction are unrelated. */
        uint32_t node = nodes[i * 37 % RAYS_PER_PIECE * fw_piece_size(pieces, piece) / RAYS_PER_PIECE];
        hits[fw_bvh_cast(pieces->skin->bvh, surface->positions[node], fw_spiral_direction(i, RAYS_PER_PIECE))]++;
    }
    return (double)hits[FW_HIT_NOTHING] < (1 - ENCLOSED_SHARE) * RAYS_PER_PIECE ||
           (double)hits[pieces->is_inverted ? FW_HIT_FRONT : FW_HIT_BACK] > BEHIND_SHARE * RAYS_PER_PIECE;
}

/* A tear line lies under the lid, but it is a film on the skin and no body. */
static bool is_film(const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    size_t size = fw_piece_size(pieces, piece);
    fw_box box = fw_box_empty();
    double farthest = 0;
    bool is_open = false;
    for (size_t i = 0; i < size; i++) {
        fw_box_include(&box, surface->positions[nodes[i]]);
        is_open = is_open || fw_surface_is_border(surface, nodes[i]);
    }
    for (size_t i = 0; is_open && i < size; i += fw_divide_up(size, RAYS_PER_PIECE))
        farthest = fw_max(farthest, fw_bvh_closest(pieces->skin->bvh, surface->positions[nodes[i]]).cost);
    return is_open && sqrt(farthest) < 0.06 * fw_box_diagonal(box);
}

typedef struct inspection {
    const fw_surface *surface;
    fw_pieces *pieces;
} inspection;

static void find_solids(void *argument, size_t begin, size_t end) {
    const fw_surface *surface = ((inspection *)argument)->surface;
    fw_pieces *pieces = ((inspection *)argument)->pieces;
    for (size_t p = begin; p < end; p++) {
        if (pieces->kinds[p] == FW_PIECE_SKIN || !(pieces->areas[p] > 0))
            continue;
        pieces->is_ball[p] = is_ball(surface, pieces, p);
        if (pieces->is_ball[p] || (is_inside_head(surface, pieces, p) && !is_film(surface, pieces, p)))
            pieces->kinds[p] = FW_PIECE_SOLID;
    }
}

fw_pieces *fw_find_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                          size_t landmark_count) {
    FW_SCOPED_ARENA(scratch);
    fw_pieces *pieces = FW_NEW(ctx, arena, fw_pieces, 1);
    if (!pieces || !number_pieces(ctx, arena, surface, pieces) ||
        !choose_skin(ctx, surface, landmarks, landmark_count, pieces))
        return NULL;
    const bool *is_skin = fw_nodes_of_kind(ctx, &scratch, pieces, FW_PIECE_SKIN);
    pieces->skin = is_skin ? fw_surface_select(ctx, arena, surface, is_skin, surface->positions) : NULL;
    if (!pieces->skin)
        return NULL;
    pieces->is_inverted = encloses_negative_volume(pieces->skin);
    return fw_parallel_for(ctx, pieces->count, 8, find_solids, &(inspection){surface, pieces}) ? pieces : NULL;
}

bool *fw_nodes_of_kind(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, fw_piece_kind kind) {
    size_t count = pieces->nodes.starts[pieces->count];
    bool *flags = FW_NEW_UNSET(ctx, arena, bool, count);
    for (size_t n = 0; flags && n < count; n++)
        flags[n] = fw_kind_of_node(pieces, n) == kind;
    return flags;
}
