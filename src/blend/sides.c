#include "blend/sides.h"

#include "anatomy/pieces.h"
#include "numeric/pose.h"

/* In spans, how much farther a twin may lie rather than face the other way, as the other lip does, or be on another
 * piece than its own piece's twin, as the tooth below is. */
#define OPPOSITE_REACH 0.03
#define OTHER_PIECE_REACH 0.08
/* Pieces are twins if their areas differ by less than this share of their sum. */
#define SAME_SIZE 0.1
/* In spans, the most that a solid strays from a pose, for rounding. */
#define SOLID_ERROR 0.002
/* A point with this much of its weight on one corner is that corner, but for rounding and the plane's error. */
#define CORNER_WEIGHT 0.9

/* In spans, how far from the middle a half has faded out. That is short of the inner eye corners, so that a wink shuts
 * one eye alone, and wider from the nose down, where a quick fade would kink the lips. */
#define FADE_AT_EYES 0.13
#define FADE_AT_LIPS 0.25
#define BELOW_EYES (-0.25)
#define ABOVE_LIPS (-0.6)

enum {
    NODES_PER_RANGE = 1024
};

struct fw_twins {
    fw_face_frame frame;
    const fw_surface *surface;
    const fw_pieces *pieces;
    uint32_t *twin_pieces; /* for each piece, or FW_NONE */
    fw_anchor *anchors;    /* one a node */
};

/* Points are searched as triangles with no size. */
static const fw_bvh *index_points(fw_context *ctx, fw_arena *arena, const fw_vec3 *points, size_t count) {
    uint32_t *corners = FW_NEW_UNSET(ctx, arena, uint32_t, 3 * count);
    for (size_t c = 0; corners && c < 3 * count; c++)
        corners[c] = (uint32_t)(c / 3);
    return corners ? fw_bvh_build(ctx, arena, points, corners, count) : NULL;
}

typedef struct seeker {
    const fw_twins *twins;
    uint32_t piece;
    fw_vec3 normal; /* mirrored */
} seeker;

static double other_size(const void *argument, const fw_match *candidate) {
    const seeker *self = argument;
    double own = self->twins->pieces->areas[self->piece];
    double other = self->twins->pieces->areas[candidate->triangle];
    return fabs(own - other) <= SAME_SIZE * (own + other) ? 0 : INFINITY;
}

/* So that one tooth does not take its motion from two. */
static bool pair_pieces(fw_context *ctx, fw_twins *twins) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = twins->pieces;
    const fw_bvh *centres = index_points(ctx, &scratch, pieces->centres, pieces->count);
    double reach = OTHER_PIECE_REACH * twins->frame.span;
    for (uint32_t p = 0; centres && p < pieces->count; p++) {
        fw_query query = {fw_mirror_point(&twins->frame, pieces->centres[p]), reach * reach, other_size,
                          &(seeker){.twins = twins, .piece = p}};
        twins->twin_pieces[p] = fw_bvh_search(centres, &query).triangle;
        if (!fw_check_running(ctx))
            return false;
    }
    return centres;
}

static double unlikeness(const void *argument, const fw_match *candidate) {
    const seeker *self = argument;
    const fw_twins *twins = self->twins;
    fw_vec3 normal = fw_normalize(fw_anchor_sample(&candidate->anchor, twins->surface->normals));
    double turn = OPPOSITE_REACH * fw_distance2(normal, self->normal) / 4;

    /* A piece with no twin, as a body in a pose has none, goes by its like, which is mostly itself. */
    uint32_t piece = twins->pieces->piece_of_node[candidate->anchor.vertices[0]];
    uint32_t wanted = twins->twin_pieces[self->piece];
    double own = twins->pieces->areas[self->piece];
    double other = twins->pieces->areas[piece];
    double stray = OTHER_PIECE_REACH * (wanted != FW_NONE ? piece != wanted
                                        : own > 0         ? fabs(own - other) / (own + other)
                                                          : 0);
    return (turn * turn + stray * stray) * twins->frame.span * twins->frame.span;
}

typedef struct search {
    fw_twins *twins;
    const fw_bvh *bvh;
} search;

static void find_range(void *argument, size_t begin, size_t end) {
    const search *self = argument;
    fw_twins *twins = self->twins;
    const fw_surface *surface = twins->surface;
    for (size_t n = begin; n < end; n++) {
        seeker node = {twins, twins->pieces->piece_of_node[n], fw_mirror_direction(&twins->frame, surface->normals[n])};
        fw_query query = {fw_mirror_point(&twins->frame, surface->positions[n]), INFINITY, unlikeness, &node};
        fw_anchor anchor = fw_bvh_search(self->bvh, &query).anchor;
        bool is_corner = fw_max(fw_max(anchor.weights[0], anchor.weights[1]), anchor.weights[2]) > CORNER_WEIGHT;
        twins->anchors[n] = is_corner ? fw_vertex_anchor(fw_heaviest_vertex(&anchor)) : anchor;
    }
}

fw_twins *fw_find_twins(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame) {
    FW_SCOPED_ARENA(scratch);
    fw_twins *twins = FW_NEW(ctx, arena, fw_twins, 1);
    const fw_surface *surface = twins ? fw_surface_build(ctx, arena, mesh) : NULL;
    const fw_pieces *pieces = surface ? fw_split_into_pieces(ctx, arena, surface) : NULL;
    if (!pieces)
        return NULL;
    *twins = (fw_twins){*frame, surface, pieces, FW_NEW_UNSET(ctx, arena, uint32_t, pieces->count),
                        FW_NEW_UNSET(ctx, arena, fw_anchor, surface->node_count)};
    search self = {twins, surface->triangle_count > 0
                              ? surface->bvh
                              : index_points(ctx, &scratch, surface->positions, surface->node_count)};
    bool ok = twins->twin_pieces && twins->anchors && self.bvh && pair_pieces(ctx, twins) &&
              fw_parallel_for(ctx, surface->node_count, NODES_PER_RANGE, find_range, &self);
    return ok ? twins : NULL;
}

bool fw_mirror_deltas(fw_context *ctx, const fw_twins *twins, fw_vec3 *deltas, double *asymmetry) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = twins->surface;
    const fw_vec3 *given = fw_surface_to_nodes(ctx, &scratch, surface, deltas);
    fw_vec3 *mirrored = FW_NEW_UNSET(ctx, &scratch, fw_vec3, surface->node_count);
    if (!given || !mirrored)
        return false;

    /* A twin may be missing on the side that moved, or on the side that is to move, so both count. */
    double gaps = 0;
    double total = 0;
    for (size_t n = 0; n < surface->node_count; n++) {
        const fw_anchor *twin = &twins->anchors[n];
        mirrored[n] = fw_mirror_direction(&twins->frame, fw_anchor_sample(twin, given));
        fw_vec3 image = fw_mirror_point(&twins->frame, fw_anchor_sample(twin, surface->positions));
        double weight = fw_length2(mirrored[n]) + fw_length2(given[n]);
        gaps += weight * fw_distance(image, surface->positions[n]);
        total += weight;
    }
    *asymmetry = total > 0 ? gaps / total / twins->frame.span : 0;
    return fw_surface_to_vertices(ctx, surface, mirrored, deltas);
}

/* `from` and `to` are room for the piece's nodes. False if the motions bend it. */
static bool fit_pose(const fw_twins *twins, size_t piece, const fw_vec3 *motions, fw_vec3 *from, fw_vec3 *to,
                     fw_pose *pose) {
    const uint32_t *nodes = fw_piece_nodes(twins->pieces, piece);
    size_t count = fw_piece_size(twins->pieces, piece);
    for (size_t i = 0; i < count; i++) {
        from[i] = twins->surface->positions[nodes[i]];
        to[i] = fw_add(from[i], motions[nodes[i]]);
    }
    *pose = fw_procrustes(from, to, NULL, count, false);
    for (size_t i = 0; i < count; i++)
        if (fw_distance(fw_pose_point(pose, from[i]), to[i]) > SOLID_ERROR * twins->frame.span)
            return false;
    return true;
}

static bool moves(const fw_pieces *pieces, size_t piece, const fw_vec3 *motions) {
    for (size_t i = 0; i < fw_piece_size(pieces, piece); i++)
        if (!fw_is_zero(motions[fw_piece_nodes(pieces, piece)[i]]))
            return true;
    return false;
}

bool fw_mirror_solids(fw_context *ctx, const fw_twins *twins, const fw_shape *shape, fw_vec3 *deltas) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = twins->surface;
    const fw_pieces *pieces = twins->pieces;
    fw_vec3 *from = FW_NEW(ctx, &scratch, fw_vec3, surface->vertex_count);
    fw_vec3 *to = FW_NEW_UNSET(ctx, &scratch, fw_vec3, surface->node_count);
    fw_vec3 *motions = from && to ? fw_surface_to_nodes(ctx, &scratch, surface, deltas) : NULL;
    if (!motions)
        return false;
    fw_shape_add_to(shape, from);
    const fw_vec3 *given = fw_surface_to_nodes(ctx, &scratch, surface, from);

    for (size_t p = 0; given && p < pieces->count; p++) {
        uint32_t twin = twins->twin_pieces[p];
        bool is_still = twin != FW_NONE && !moves(pieces, twin, given);
        fw_pose pose = {0};
        if (twin == FW_NONE || (!is_still && !fit_pose(twins, twin, given, from, to, &pose)))
            continue;
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++) {
            uint32_t n = fw_piece_nodes(pieces, p)[i];
            fw_vec3 image = fw_mirror_point(&twins->frame, surface->positions[n]);
            motions[n] = is_still ? (fw_vec3){0}
                                  : fw_mirror_direction(&twins->frame, fw_sub(fw_pose_point(&pose, image), image));
        }
    }
    return given && fw_surface_to_vertices(ctx, surface, motions, deltas);
}

fw_mesh *fw_mirror_mesh(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame) {
    fw_mesh *image = fw_mesh_allocate(ctx, arena, mesh->vertex_count, mesh->face_count, mesh->corner_count);
    if (!image)
        return NULL;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        image->positions[v] = fw_mirror_point(frame, mesh->positions[v]);
    image->bounds = fw_box_around(image->positions, image->vertex_count);

    /* Each face keeps its first corner, and so the triangles that it is cut into. */
    for (size_t f = 0; f < mesh->face_count; f++) {
        uint32_t first = image->face_starts[f] = mesh->face_starts[f];
        uint32_t count = mesh->face_starts[f + 1] - first;
        for (uint32_t k = 0; k < count; k++)
            image->corners[first + k] = mesh->corners[first + (count - k) % count];
    }
    return image;
}

static double share_on_left(fw_vec3 place) {
    double fade = FADE_AT_LIPS + (FADE_AT_EYES - FADE_AT_LIPS) * fw_ramp(place.y, ABOVE_LIPS, BELOW_EYES);
    return fw_ramp(place.x, -fade, fade);
}

bool fw_half_of_shape(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame,
                      const fw_shape *shape, size_t side, fw_shape *half) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *deltas = FW_NEW(ctx, &scratch, fw_vec3, mesh->vertex_count);
    for (size_t i = 0; deltas && i < shape->count; i++) {
        double share = share_on_left(fw_to_face(frame, mesh->positions[shape->vertices[i]]));
        deltas[shape->vertices[i]] = fw_scale(shape->deltas[i], side == FW_LEFT ? share : 1 - share);
    }
    return deltas && fw_shape_from_deltas(ctx, arena, NULL, deltas, mesh->vertex_count, half);
}
