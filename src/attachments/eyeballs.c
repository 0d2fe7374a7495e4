#include "attachments/eyeballs.h"

#include "base/buffer.h"

/* The thinnest that a lid is pressed, in radii of its ball: about half a millimetre on a person. */
#define LID_THICKNESS 0.035
/* Lids lie within this many radii of the ball's centre. */
#define LID_REACH 1.8

enum {
    MAX_BALLS = 16
};

typedef struct lid_node {
    uint32_t node, ball;
    double clearance; /* that it keeps */
} lid_node;

typedef struct ball {
    size_t piece;
    fw_vec3 centre;
    double radius; /* of a sphere around it */
} ball;

struct fw_lids {
    const fw_surface *surface;
    const fw_pieces *pieces;
    const fw_bvh *bvh; /* of the balls */
    ball balls[MAX_BALLS];
    size_t ball_count;
    const lid_node *nodes;
    size_t count;
};

/* Measured from outside, since a cornea bulges and may lie over an iris. Negative inside the ball. */
static double height_above(const fw_lids *lids, const ball *eye, fw_vec3 position) {
    fw_vec3 outward = fw_sub(position, eye->centre);
    fw_vec3 direction = fw_normalize(fw_add(fw_normalize(outward), fw_vec(1e-9, 2e-9, 3e-9)));
    double start = 1.05 * eye->radius;
    double depth =
        fw_bvh_cast(lids->bvh, fw_add_scaled(eye->centre, direction, start), fw_scale(direction, -1)).distance;
    return depth < start ? fw_length(outward) - (start - depth) : INFINITY;
}

static ball measure_ball(const fw_lids *lids, size_t piece) {
    const uint32_t *nodes = fw_piece_nodes(lids->pieces, piece);
    size_t size = fw_piece_size(lids->pieces, piece);
    ball eye = {.piece = piece};
    for (size_t i = 0; i < size; i++)
        eye.centre = fw_add_scaled(eye.centre, lids->surface->positions[nodes[i]],
                                   lids->surface->areas[nodes[i]] / lids->pieces->areas[piece]);
    for (size_t i = 0; i < size; i++)
        eye.radius = fw_max(eye.radius, fw_distance(eye.centre, lids->surface->positions[nodes[i]]));
    return eye;
}

static void list_lid_nodes(const fw_lids *lids, uint32_t index, const bool *is_held, fw_buffer *found) {
    const fw_surface *skin = lids->pieces->skin;
    const ball *eye = &lids->balls[index];
    for (uint32_t n = 0; n < skin->node_count; n++) {
        fw_vec3 outward = fw_sub(lids->surface->positions[n], eye->centre);
        double facing = fw_dot(skin->normals[n], fw_normalize(outward)) * (lids->pieces->is_inverted ? -1 : 1);
        if (fw_length(outward) > LID_REACH * eye->radius || facing < 0.2 || (is_held && is_held[n]))
            continue;
        /* A coarse lid's flat triangles sag toward the ball between their corners. */
        double sag = skin->areas[n] / (4 * eye->radius);
        lid_node lid = {
            n, index, fw_min(height_above(lids, eye, lids->surface->positions[n]), LID_THICKNESS * eye->radius + sag)};
        if (lid.clearance > 0)
            fw_buffer_append(found, &lid, sizeof lid);
    }
}

fw_lids *fw_find_lids(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                      const bool *is_held) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(found, ctx);
    fw_lids *lids = FW_NEW(ctx, arena, fw_lids, 1);
    bool *is_on_ball = FW_NEW(ctx, &scratch, bool, surface->node_count);
    if (!lids || !is_on_ball)
        return NULL;
    *lids = (fw_lids){.surface = surface, .pieces = pieces};
    for (size_t p = 0; p < pieces->count && lids->ball_count < MAX_BALLS; p++) {
        if (!pieces->is_ball[p])
            continue;
        lids->balls[lids->ball_count++] = measure_ball(lids, p);
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++)
            is_on_ball[fw_piece_nodes(pieces, p)[i]] = true;
    }
    const fw_surface *balls = fw_surface_select(ctx, arena, surface, is_on_ball, surface->positions);
    if (!balls)
        return NULL;
    lids->bvh = balls->bvh;
    for (uint32_t b = 0; b < lids->ball_count; b++)
        list_lid_nodes(lids, b, is_held, &found);
    lids->count = found.size / sizeof(lid_node);
    lids->nodes = fw_buffer_keep(ctx, &found, arena);
    return lids->nodes ? lids : NULL;
}

static fw_vec3 mean_motion(const fw_lids *lids, size_t piece, const fw_vec3 *motions) {
    const uint32_t *nodes = fw_piece_nodes(lids->pieces, piece);
    fw_vec3 mean = {0};
    for (size_t i = 0; i < fw_piece_size(lids->pieces, piece); i++)
        mean = fw_add_scaled(mean, motions[nodes[i]], lids->surface->areas[nodes[i]] / lids->pieces->areas[piece]);
    return mean;
}

void fw_clear_eyeballs(const fw_lids *lids, double share, fw_vec3 *motions) {
    fw_vec3 shifts[MAX_BALLS];
    for (size_t b = 0; b < lids->ball_count; b++)
        shifts[b] = mean_motion(lids, lids->balls[b].piece, motions);
    for (const lid_node *lid = lids->nodes; lid < lids->nodes + lids->count; lid++) {
        const ball *eye = &lids->balls[lid->ball];
        fw_vec3 slide = fw_sub(motions[lid->node], shifts[lid->ball]);
        double most = fw_length(slide) - LID_THICKNESS * eye->radius; /* so that a slight motion stays slight */
        if (fw_is_zero(motions[lid->node]) || most <= 0)
            continue;
        fw_vec3 position = fw_add(lids->surface->positions[lid->node], slide);
        double lift = fw_min(lid->clearance - height_above(lids, eye, position), most);
        if (lift > 0)
            motions[lid->node] =
                fw_add_scaled(motions[lid->node], fw_normalize(fw_sub(position, eye->centre)), share * lift);
    }
}
