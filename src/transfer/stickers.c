/* Places are in the face's coordinates. */
#include "transfer/stickers.h"

/* An eye is at least this tall, which lashes are not, and it and a mouth are at most this wide, which a visor is not.
 */
#define LEAST_HEIGHT 0.15
#define MOST_WIDTH 0.6
/* In heights of the eye: a shut one is a line this thick, this far above its bottom. */
#define LINE_THICKNESS 0.08
#define LINE_HEIGHT 0.4
/* An eye goes this share of its width for each radian. */
#define EYE_TRAVEL 0.4
/* The pieces of a mouth have their middles this near the lips'. */
#define MOUTH_TOLERANCE 0.06
/* A small mouth opens and smiles at least this share as far as a person's. */
#define LEAST_MOUTH_SCALE 0.45

static bool is_covering(const void *pieces, uint32_t node) {
    return fw_kind_of_node(pieces, node) == FW_PIECE_COVERING;
}

static double depth_of_skin(const fw_anatomy *anatomy, fw_vec3 place) {
    return fw_look_at(&(fw_front_view){.frame = &anatomy->face.frame, .bvh = anatomy->pieces->skin->bvh}, place.x,
                      place.y)
        .z;
}

static uint32_t find_eye(const fw_anatomy *anatomy, size_t side) {
    fw_front_view view = {&anatomy->face.frame, anatomy->surface->bvh, is_covering, anatomy->pieces};
    fw_sight sight = fw_look_at(&view, fw_eye_x(side), 0);
    if (anatomy->eyes[side].is_found || !(sight.z > depth_of_skin(anatomy, fw_vec(fw_eye_x(side), 0, 0))))
        return FW_NONE;
    uint32_t piece = anatomy->pieces->piece_of_node[sight.anchor.vertices[0]];
    fw_box box = fw_box_in_face(anatomy, piece);
    return box.max.y - box.min.y > LEAST_HEIGHT && box.max.x - box.min.x < MOST_WIDTH ? piece : FW_NONE;
}

static bool is_of_mouth(const fw_anatomy *anatomy, size_t piece) {
    fw_vec3 offset = fw_sub(fw_to_face(&anatomy->face.frame, anatomy->pieces->centres[piece]), anatomy->mouth_centre);
    return anatomy->pieces->kinds[piece] != FW_PIECE_SKIN && hypot(offset.x, offset.y) < MOUTH_TOLERANCE &&
           fabs(offset.z) < 4 * MOUTH_TOLERANCE &&
           fw_box_diagonal(anatomy->pieces->boxes[piece]) < MOST_WIDTH * anatomy->size;
}

fw_stickers fw_find_stickers(const fw_anatomy *anatomy) {
    fw_stickers found = {{find_eye(anatomy, FW_RIGHT), find_eye(anatomy, FW_LEFT)}, FW_NONE};

    /* The mouth is its frontmost layer. Under eyes of another kind, that would be a moustache. */
    double front = -INFINITY;
    for (uint32_t p = 0; found.eyes[FW_LEFT] != FW_NONE && !anatomy->lips.is_found && p < anatomy->pieces->count; p++) {
        if (is_of_mouth(anatomy, p) && fw_box_in_face(anatomy, p).max.z > front) {
            front = fw_box_in_face(anatomy, p).max.z;
            found.mouth = p;
        }
    }
    return found;
}

/* A motion across the skin at rest, at the same height over it. */
static fw_vec3 glide(const fw_anatomy *anatomy, fw_vec3 place, double x, double y) {
    double rise = depth_of_skin(anatomy, fw_add(place, fw_vec(x, y, 0))) - depth_of_skin(anatomy, place);
    fw_vec3 way = fw_vec(x, y, isfinite(rise) ? rise : 0);
    return fw_scale(fw_face_direction(&anatomy->face.frame, way), anatomy->face.frame.span);
}

void fw_move_eye_sticker(const fw_anatomy *anatomy, const fw_stickers *stickers, size_t side, const fw_closure *wanted,
                         fw_vec3 gaze, fw_vec3 *motions) {
    const fw_pieces *pieces = anatomy->pieces;
    double share = fw_is_zero(gaze) ? fw_ramp(fabs(wanted->overall), 0.05, 0.15) : 1;
    if (stickers->eyes[side] == FW_NONE || share == 0)
        return;
    fw_box eye = fw_box_in_face(anatomy, stickers->eyes[side]);
    fw_vec3 middle = fw_scale(fw_add(eye.min, eye.max), 0.5);
    double line = eye.min.y + LINE_HEIGHT * (eye.max.y - eye.min.y);
    double squash = (1 - LINE_THICKNESS) * fw_clamp(wanted->overall / 0.9, -0.2, 1);
    fw_vec3 look = fw_scale(gaze, EYE_TRAVEL * (eye.max.x - eye.min.x));

    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        size_t piece = pieces->piece_of_node[n];
        fw_vec3 place = fw_place_of_node(anatomy, n);
        fw_vec3 centre = fw_to_face(&anatomy->face.frame, pieces->centres[piece]);
        bool is_of_eye = pieces->kinds[piece] == FW_PIECE_COVERING && centre.y < eye.max.y && centre.y > eye.min.y &&
                         centre.x > eye.min.x && centre.x < eye.max.x;

        /* The skin has no lids to move, and lashes do not look around. */
        double weight = is_of_eye ? share : share * fw_ramp(fw_distance(place, middle), MOST_WIDTH, 0.7 * MOST_WIDTH);
        fw_vec3 own = piece == stickers->eyes[side] ? look : fw_vec(0, 0, 0);
        fw_vec3 motion = is_of_eye ? glide(anatomy, place, own.x, own.y + squash * (line - place.y)) : fw_vec(0, 0, 0);
        motions[n] = fw_add_scaled(motions[n], fw_sub(motion, motions[n]), weight);
    }
}

static fw_vec3 motion_of_rim(const fw_anatomy *source, const fw_anchor *rim, double across, const fw_vec3 *motions) {
    const fw_face_frame *frame = &source->face.frame;
    return fw_to_face(frame,
                      fw_add(frame->origin, fw_anchor_sample(&rim[lround(across * (FW_RIM_POINTS - 1))], motions)));
}

void fw_move_mouth_sticker(const fw_anatomy *anatomy, const fw_stickers *stickers, const fw_anatomy *source,
                           const fw_vec3 *source_motions, fw_vec3 *motions) {
    if (stickers->mouth == FW_NONE || !source->lips.is_found)
        return;
    const fw_pieces *pieces = anatomy->pieces;
    fw_box mouth = fw_box_in_face(anatomy, stickers->mouth);
    fw_vec3 size = fw_sub(mouth.max, mouth.min);
    double scale = size.x / fw_opening_width(source, &source->lips);

    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        size_t piece = pieces->piece_of_node[n];
        fw_vec3 place = fw_place_of_node(anatomy, n);

        /* The lower face stays as it is, or it would come through the card. */
        if (!is_of_mouth(anatomy, piece)) {
            motions[n] = fw_scale(motions[n], fw_ramp(place.y / anatomy->mouth_centre.y, 0.5, 0.2));
            continue;
        }

        /* The layers under the first, such as teeth, keep to its upper edge. */
        double across = fw_clamp((place.x - mouth.min.x) / size.x, 0, 1);
        double down = piece == stickers->mouth && size.y > 0 ? (mouth.max.y - place.y) / size.y : 0;
        fw_vec3 upper = motion_of_rim(source, source->lips.upper, across, source_motions);
        fw_vec3 lower = motion_of_rim(source, source->lips.lower, across, source_motions);
        fw_vec3 way = fw_add_scaled(upper, fw_sub(lower, upper), down);
        motions[n] = glide(anatomy, place, scale * way.x, fw_max(scale, LEAST_MOUTH_SCALE) * way.y);
    }
}
