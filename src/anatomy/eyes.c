#include "anatomy/eyes.h"

#include <stdlib.h>

#include "base/buffer.h"

/* The piece around an eye has at least this many times its area. */
#define HOST_AREA 6
/* The share of all directions in which an eye has something larger around it. */
#define LEAST_ENCLOSURE 0.45
/* Two eyes differ in radius by at most this factor, and are between these many radii apart. */
#define LIKENESS 1.2
#define NEAREST_EYES 2.1
#define FARTHEST_EYES 14
/* Buttons, discs and holes come in pairs all over a body, so they are eyes only with a nose that stands out this far.
 */
#define LEAST_NOSE 0.07
/* An eye and a tongue can be alike too, but the skin between them is no mirror image of itself to within this. */
#define MOST_ASYMMETRY 0.03

enum {
    MAX_CANDIDATES = 160,
    ENCLOSURE_RAYS = 32,
    MIN_EYE_NODES = 6
};

/* In rising order of how surely it is an eye. */
typedef enum eye_form {
    HOLE,
    DISC,
    BALL
} eye_form;

typedef struct candidate {
    eye_form form;
    uint32_t piece; /* its own */
    uint32_t host;  /* the piece around it */
    fw_vec3 centre;
    double radius;
} candidate;

static bool could_hold_piece(const void *argument, uint32_t node) {
    const fw_piece_filter *filter = argument;
    const fw_pieces *pieces = filter->pieces;
    return pieces->areas[pieces->piece_of_node[node]] > HOST_AREA * pieces->areas[filter->piece];
}

static double radius_about(const fw_surface *surface, const uint32_t *nodes, size_t count, fw_vec3 centre) {
    double radius2 = 0;
    for (size_t i = 0; i < count; i++)
        radius2 = fw_max(radius2, fw_distance2(surface->positions[nodes[i]], centre));
    return sqrt(radius2);
}

static void list_pieces(const fw_surface *surface, const fw_pieces *pieces, fw_buffer *list) {
    for (uint32_t p = 0; p < pieces->count; p++) {
        size_t size = fw_piece_size(pieces, p);
        double radius = radius_about(surface, fw_piece_nodes(pieces, p), size, pieces->centres[p]);
        /* A flat disc has 3.1 times the square of its radius, and a strand of hair far less. */
        if (size >= MIN_EYE_NODES && pieces->areas[p] > 1.5 * radius * radius)
            fw_buffer_append(list,
                             &(candidate){pieces->is_ball[p] ? BALL : DISC, p, FW_NONE, pieces->centres[p], radius},
                             sizeof(candidate));
    }
}

static bool list_holes(fw_context *ctx, const fw_surface *surface, const fw_pieces *pieces, fw_buffer *list) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sets = fw_sets_create(ctx, &scratch, surface->node_count);
    uint32_t *keys = FW_NEW_UNSET(ctx, &scratch, uint32_t, surface->node_count);
    if (!sets || !keys)
        return false;

    /* A hole is a chain of nodes on open edges. */
    for (size_t n = 0; n < surface->node_count; n++)
        keys[n] = fw_surface_is_border(surface, n) ? 0 : FW_NONE;
    for (size_t corner = 0; corner < 3 * surface->triangle_count; corner++)
        if (keys[surface->triangles[corner]] == 0 && keys[fw_surface_next_node(surface, corner, 1)] == 0)
            fw_sets_join(sets, surface->triangles[corner], fw_surface_next_node(surface, corner, 1));
    for (uint32_t n = 0; n < surface->node_count; n++)
        keys[n] = keys[n] == 0 ? fw_sets_find(sets, n) : FW_NONE;
    fw_lists holes;
    if (!fw_lists_by_key(ctx, &scratch, keys, surface->node_count, surface->node_count, &holes))
        return false;

    for (size_t n = 0; n < surface->node_count; n++) {
        const uint32_t *nodes = holes.items + holes.starts[n];
        size_t size = holes.starts[n + 1] - holes.starts[n];
        if (size < MIN_EYE_NODES)
            continue;
        candidate hole = {HOLE, pieces->piece_of_node[n], pieces->piece_of_node[n], fw_vec(0, 0, 0), 0};
        for (size_t i = 0; i < size; i++)
            hole.centre = fw_add_scaled(hole.centre, surface->positions[nodes[i]], 1 / (double)size);
        hole.radius = radius_about(surface, nodes, size, hole.centre);
        if (pieces->areas[hole.piece] > 30 * hole.radius * hole.radius)
            fw_buffer_append(list, &hole, sizeof hole);
    }
    return true;
}

static int compare_candidates(const void *first, const void *second) {
    const candidate *a = first;
    const candidate *b = second;
    if (a->form != b->form)
        return a->form > b->form ? -1 : 1;
    if (a->radius != b->radius)
        return a->radius > b->radius ? -1 : 1;
    return (a->piece > b->piece) - (a->piece < b->piece);
}

/* The piece that most rays from an eye meet close by, if it is enclosed enough. */
static uint32_t find_host(const fw_surface *surface, const fw_pieces *pieces, const candidate *eye) {
    uint32_t near[ENCLOSURE_RAYS];
    size_t near_count = 0;
    size_t hits = 0;
    for (size_t i = 0; i < ENCLOSURE_RAYS; i++) {
        fw_ray_hit hit =
            fw_bvh_trace(surface->bvh, &(fw_ray){eye->centre, fw_spiral_direction(i, ENCLOSURE_RAYS), could_hold_piece,
                                                 &(fw_piece_filter){pieces, eye->piece}});
        hits += hit.side != FW_HIT_NOTHING;
        if (hit.distance < 3 * eye->radius)
            near[near_count++] = pieces->piece_of_node[hit.anchor.vertices[0]];
    }
    uint32_t host = FW_NONE;
    size_t most = 0;
    for (size_t i = 0; (double)hits >= LEAST_ENCLOSURE * ENCLOSURE_RAYS && i < near_count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < near_count; j++)
            votes += near[j] == near[i];
        host = votes > most ? near[i] : host;
        most = fw_max_size(most, votes);
    }
    return host;
}

static bool are_twins(const candidate *a, const candidate *b) {
    double apart = fw_distance(a->centre, b->centre) / fw_max(a->radius, b->radius);
    return a->form == b->form && a->host == b->host && a->host != FW_NONE &&
           fw_max(a->radius, b->radius) < LIKENESS * fw_min(a->radius, b->radius) && apart > NEAREST_EYES &&
           apart < FARTHEST_EYES;
}

/* The mean normal of the skin between the eyes, toward the side on which the bridge of the nose is. */
static fw_vec3 guess_forward(const fw_surface *surface, const fw_pieces *pieces, uint32_t host, const fw_vec3 eyes[2]) {
    fw_vec3 middle = fw_scale(fw_add(eyes[0], eyes[1]), 0.5);
    double distance2 = fw_distance2(eyes[0], eyes[1]);
    fw_vec3 forward = {0};
    for (size_t i = 0; i < fw_piece_size(pieces, host); i++) {
        uint32_t n = fw_piece_nodes(pieces, host)[i];
        double weight = 1 - fw_smoothstep(2 * fw_distance2(surface->positions[n], middle) / distance2 - 1);
        forward = fw_add_scaled(forward, surface->normals[n], weight * surface->areas[n]);
    }
    fw_ray ray = {middle, forward, fw_is_of_piece, &(fw_piece_filter){pieces, host}};
    double ahead = fw_bvh_trace(surface->bvh, &ray).distance;
    ray.direction = fw_scale(forward, -1);
    return fw_bvh_trace(surface->bvh, &ray).distance < ahead ? ray.direction : forward;
}

/* The mean depth at two places that mirror each other. */
static double depth_beside(const fw_front_view *view, double x, double y) {
    return (fw_look_at(view, x, y).z + fw_look_at(view, -x, y).z) / 2;
}

/* How far the middle of the face stands out from the cheeks, at the height of a nose. */
static double measure_nose(const fw_front_view *view) {
    double most = 0;
    for (int step = 0; step < 6; step++) {
        double y = -0.2 - 0.06 * step;
        double height = fw_look_at(view, 0, y).z - depth_beside(view, 0.25, y);
        most = isfinite(height) ? fw_max(most, height) : most;
    }
    return most;
}

/* The mean difference in depth between places that mirror each other. A scar or a hole counts for little. */
static double measure_asymmetry(const fw_front_view *view) {
    double sum = 0;
    for (int row = 0; row < 6; row++) {
        for (int column = 0; column < 3; column++) {
            double x = 0.1 + 0.15 * column;
            double y = row == 0 ? 0.35 : -0.1 - 0.13 * row;
            double left = fw_look_at(view, x, y).z;
            double right = fw_look_at(view, -x, y).z;
            sum += left == right ? 0 : fw_min(fabs(left - right), 0.1);
        }
    }
    return sum / 18;
}

static void turn_toward(fw_face_frame *frame, fw_vec3 forward) {
    frame->forward = fw_normalize(fw_add_scaled(forward, frame->left, -fw_dot(forward, frame->left)));
    frame->up = fw_cross(frame->forward, frame->left);
}

fw_face_guess fw_frame_face(const fw_surface *surface, const fw_pieces *pieces, uint32_t piece, const fw_vec3 *eyes,
                            fw_vec3 forward) {
    fw_face_frame frame = {.origin = fw_scale(fw_add(eyes[FW_LEFT], eyes[FW_RIGHT]), 0.5),
                           .left = fw_normalize(fw_sub(eyes[FW_LEFT], eyes[FW_RIGHT])),
                           .span = fw_distance(eyes[FW_LEFT], eyes[FW_RIGHT]) / FW_EYE_DISTANCE};
    fw_front_view view = {&frame, surface->bvh, fw_is_of_piece, &(fw_piece_filter){pieces, piece}};
    turn_toward(&frame, forward);
    if (!(frame.span > 0) || fw_is_zero(frame.forward))
        return (fw_face_guess){.piece = FW_NONE};

    /* Upright is where the forehead lies over the cheeks. The lids are a little behind both. */
    double brow = 0;
    double cheek = 0;
    for (size_t round = 0; round < 2; round++) {
        brow = depth_beside(&view, 0.25, 0.36);
        cheek = depth_beside(&view, 0.28, -0.44);
        if (!(fabs(brow) < 0.8 && fabs(cheek) < 0.8))
            return (fw_face_guess){.piece = FW_NONE};
        turn_toward(&frame, fw_add_scaled(frame.forward, frame.up, (cheek - brow) / 0.8));
    }
    frame.origin = fw_from_face(&frame, fw_vec(0, 0, (brow + cheek) / 2 - 0.05));
    return (fw_face_guess){piece, frame, measure_nose(&view)};
}

/* Up is the way that puts the nose below the eyes. */
static fw_face_guess try_pair(const fw_surface *surface, const fw_pieces *pieces, const candidate *a,
                              const candidate *b) {
    const fw_vec3 eyes[3] = {a->centre, b->centre, a->centre};
    fw_vec3 forward = guess_forward(surface, pieces, a->host, eyes);
    fw_face_guess best = {.piece = FW_NONE};
    for (size_t first = 0; first < 2; first++) {
        fw_face_guess guess = fw_frame_face(surface, pieces, a->host, eyes + first, forward);
        fw_front_view view = {&guess.frame, surface->bvh, fw_is_of_piece, &(fw_piece_filter){pieces, a->host}};
        if (guess.piece != FW_NONE && guess.nose > fw_max(best.nose, LEAST_NOSE) &&
            measure_asymmetry(&view) < MOST_ASYMMETRY)
            best = guess;
    }
    return best;
}

bool fw_find_eyes(fw_context *ctx, const fw_surface *surface, const fw_pieces *pieces, fw_face_guess *guess) {
    FW_SCOPED_BUFFER(list, ctx);
    *guess = (fw_face_guess){.piece = FW_NONE};
    list_pieces(surface, pieces, &list);
    if (!list_holes(ctx, surface, pieces, &list) || !fw_buffer_check(ctx, &list))
        return false;
    candidate *candidates = (candidate *)list.data;
    size_t count = list.size / sizeof *candidates;
    if (count > 0)
        qsort(candidates, count, sizeof *candidates, compare_candidates);

    /* The likeliest come first, so the first pair that frames a face is the eyes. */
    for (size_t i = 0; i < fw_min_size(count, MAX_CANDIDATES) && guess->piece == FW_NONE; i++) {
        if (candidates[i].form != HOLE)
            candidates[i].host = find_host(surface, pieces, &candidates[i]);
        for (size_t j = 0; j < i && guess->piece == FW_NONE; j++) {
            if (!are_twins(&candidates[j], &candidates[i]))
                continue;
            *guess = try_pair(surface, pieces, &candidates[j], &candidates[i]);
            if (!fw_check_running(ctx))
                return false;
        }
    }
    return true;
}
