#include "anatomy/pieces.h"

#include "numeric/linear_algebra.h"
#include "numeric/matrix.h"

enum {
    MIN_BALL_NODES = 6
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
    return fw_lists_by_key(ctx, arena, pieces->piece_of_node, surface->node_count, pieces->count, &pieces->nodes);
}

/* A sphere, or a deep round cap of one, as many eyeballs are. An iris or a cornea may depart from it. */
static bool is_ball(const fw_surface *surface, const fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    size_t size = fw_piece_size(pieces, piece);
    fw_vec3 centroid = pieces->centres[piece];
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
    pieces->pivots[piece] = centroid;
    if (!fw_mat3_invert(&spread, &inverse))
        return false;
    fw_vec3 to_centre = fw_mat3_apply(&inverse, skew); /* of the least-squares sphere */
    double radius = sqrt(fw_length2(to_centre) + variances[0] + variances[1] + variances[2]);
    pieces->pivots[piece] = fw_add(centroid, to_centre);
    double on_sphere = 0;
    for (size_t i = 0; i < size; i++)
        if (fabs(fw_distance(surface->positions[nodes[i]], pieces->pivots[piece]) - radius) < 0.1 * radius)
            on_sphere += surface->areas[nodes[i]];
    return variances[1] > 0.5 * variances[0] && variances[2] > 0.02 * variances[0] &&
           on_sphere > 0.75 * pieces->areas[piece];
}

static void measure_piece(const fw_surface *surface, fw_pieces *pieces, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(pieces, piece);
    size_t size = fw_piece_size(pieces, piece);
    fw_box box = fw_box_empty();
    fw_vec3 centre = surface->positions[nodes[0]];
    double area = 0;
    for (size_t i = 0; i < size; i++) {
        fw_vec3 position = surface->positions[nodes[i]];
        fw_box_include(&box, position);
        area += surface->areas[nodes[i]];
        if (area > 0)
            centre = fw_add_scaled(centre, fw_sub(position, centre), surface->areas[nodes[i]] / area);
    }
    pieces->boxes[piece] = box;
    pieces->centres[piece] = centre;
    pieces->areas[piece] = area;
    pieces->is_ball[piece] = area > 0 && size >= MIN_BALL_NODES && is_ball(surface, pieces, piece);
}

fw_pieces *fw_split_into_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface) {
    fw_pieces *pieces = FW_NEW(ctx, arena, fw_pieces, 1);
    if (!pieces || !number_pieces(ctx, arena, surface, pieces))
        return NULL;
    pieces->areas = FW_NEW(ctx, arena, double, pieces->count);
    pieces->centres = FW_NEW(ctx, arena, fw_vec3, pieces->count);
    pieces->boxes = FW_NEW(ctx, arena, fw_box, pieces->count);
    pieces->is_ball = FW_NEW(ctx, arena, bool, pieces->count);
    pieces->pivots = FW_NEW(ctx, arena, fw_vec3, pieces->count);
    pieces->kinds = FW_NEW(ctx, arena, fw_piece_kind, pieces->count);
    if (!pieces->areas || !pieces->centres || !pieces->boxes || !pieces->is_ball || !pieces->pivots || !pieces->kinds)
        return NULL;
    for (size_t p = 0; p < pieces->count; p++)
        measure_piece(surface, pieces, p);
    return pieces;
}

/* Lashes and eyeballs catch clicks that were meant for the lids, so a piece's claim grows with its area too. A collar
 * or hair may be far larger than the face, and catch a few as well. */
static void flag_skin(const fw_surface *surface, const double *shares, bool has_landmarks, uint32_t face,
                      fw_pieces *pieces) {
    size_t best = pieces->piece_of_node[surface->triangles[0]];
    for (size_t p = 0; p < pieces->count; p++)
        if ((has_landmarks ? shares[p] : 1) * pieces->areas[p] >
            (has_landmarks ? shares[best] : 1) * pieces->areas[best])
            best = p;
    bool is_on_face = face != FW_NONE && (!has_landmarks || shares[face] >= 0.3);
    best = is_on_face ? face : best;
    for (size_t p = 0; p < pieces->count; p++) {
        bool is_peer = shares[p] >= (is_on_face ? 0.3 : 0.1) && pieces->areas[p] > 0.1 * pieces->areas[best] &&
                       !pieces->is_ball[p];
        pieces->kinds[p] = p == best || is_peer ? FW_PIECE_SKIN : FW_PIECE_COVERING;
    }
    pieces->is_ball[best] = false;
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

bool fw_choose_skin(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                    size_t landmark_count, uint32_t face, fw_pieces *pieces) {
    FW_SCOPED_ARENA(scratch);
    double *shares = FW_NEW(ctx, &scratch, double, pieces->count);
    if (!shares)
        return false;
    for (size_t i = 0; i < landmark_count; i++)
        shares[pieces->piece_of_node[fw_surface_anchor(surface, &landmarks[i]).vertices[0]]] +=
            1 / (double)landmark_count;
    flag_skin(surface, shares, landmark_count > 0, face, pieces);

    const bool *is_skin = fw_nodes_of_kind(ctx, &scratch, pieces, FW_PIECE_SKIN);
    pieces->skin = is_skin ? fw_surface_select(ctx, arena, surface, is_skin, surface->positions) : NULL;
    if (!pieces->skin)
        return false;
    pieces->is_inverted = encloses_negative_volume(pieces->skin);
    return true;
}

bool *fw_nodes_of_kind(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, fw_piece_kind kind) {
    size_t count = pieces->nodes.starts[pieces->count];
    bool *flags = FW_NEW_UNSET(ctx, arena, bool, count);
    for (size_t n = 0; flags && n < count; n++)
        flags[n] = fw_kind_of_node(pieces, n) == kind;
    return flags;
}
