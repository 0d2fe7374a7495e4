/* Places are in the face's coordinates. */
#include "transfer/cartoon.h"

#include "anatomy/eyeballs.h"

/* As shares of an eye's width. */
#define SMALLEST_IRIS 0.35
#define TALL_EYE 0.45
#define TALLER_THAN_HUMAN 0.7
/* In heights of the eye. The lids meet this far above the lower rim. Above the upper, the line of the lashes keeps its
 * thickness up to the first height, and the lid stretches from there to the second. */
#define MEETING_HEIGHT 0.2
#define LASH_HEIGHT 0.25
#define LID_HEIGHT 1.0
#define LOWER_LID_HEIGHT 0.5
/* In eye spans: how far behind the shut lid the iris is kept, and the most that it is pushed back for that. */
#define IRIS_GAP 0.02
#define MOST_RETREAT 0.12
/* A smile in proportion to a tiny mouth would not be seen. So corners go this much farther, and the skin follows to
 * this many eye spans from them. */
#define CORNER_BOOST 0.8
#define BOOST_REACH 0.25

typedef struct outline {
    fw_vec3 upper[FW_RIM_POINTS], lower[FW_RIM_POINTS];
    double height;
} outline;

static outline outline_of(const fw_anatomy *anatomy, size_t side) {
    outline eye = {.height = 0};
    for (size_t i = 0; i < FW_RIM_POINTS; i++) {
        eye.upper[i] = fw_place_of_anchor(anatomy, &anatomy->eyes[side].upper[i]);
        eye.lower[i] = fw_place_of_anchor(anatomy, &anatomy->eyes[side].lower[i]);
        eye.height = fw_max(eye.height, eye.upper[i].y - eye.lower[i].y);
    }
    return eye;
}

bool fw_is_cartoon_eye(const fw_anatomy *anatomy, size_t side) {
    const fw_opening *eye = &anatomy->eyes[side];
    const fw_eyeball *ball = &anatomy->eyeballs[side];
    if (!eye->is_found)
        return false;
    double width = fw_opening_width(anatomy, eye);
    double tallness = outline_of(anatomy, side).height / width;
    double iris_area =
        ball->bone.count ? anatomy->pieces->areas[anatomy->pieces->piece_of_node[ball->bone.nodes[0]]] : 0;
    bool has_flat_iris = !ball->is_round && sqrt(iris_area) > SMALLEST_IRIS * width * anatomy->size;
    bool is_drawn = anatomy->mouth_scale < FW_SMALL_MOUTH || has_flat_iris;
    return is_drawn ? tallness > TALL_EYE : !ball->is_round && tallness > TALLER_THAN_HUMAN;
}

static fw_vec3 rim_at(const fw_vec3 rim[FW_RIM_POINTS], double x) {
    double at = fw_clamp((x - rim[0].x) / (rim[FW_RIM_POINTS - 1].x - rim[0].x), 0, 1) * (FW_RIM_POINTS - 1);
    size_t i = fw_min_size((size_t)at, FW_RIM_POINTS - 2);
    return fw_add_scaled(rim[i], fw_sub(rim[i + 1], rim[i]), at - (double)i);
}

/* A warp of space that is the same at every depth, so layers keep their order. */
static fw_vec3 blind_motion(const outline *eye, fw_vec3 place) {
    fw_vec3 top = rim_at(eye->upper, place.x);
    fw_vec3 bottom = rim_at(eye->lower, place.x);
    double beside = fw_max(eye->upper[0].x - place.x, place.x - eye->upper[FW_RIM_POINTS - 1].x);
    fw_vec3 way = fw_scale(fw_vec(0, bottom.y - top.y, bottom.z - top.z), fw_ramp(beside, 0.5 * eye->height, 0));
    double down = 1.04 - MEETING_HEIGHT;
    if (place.y > top.y)
        return fw_scale(way, down * fw_ramp((place.y - top.y) / eye->height, LID_HEIGHT, LASH_HEIGHT));
    if (place.y < bottom.y)
        return fw_scale(way, -MEETING_HEIGHT * fw_ramp((bottom.y - place.y) / eye->height, LOWER_LID_HEIGHT, 0));

    /* Lashes that hang into the opening go with their lid. */
    double height = (place.y - bottom.y) / fw_max(top.y - bottom.y, 1e-6);
    return fw_scale(way, -MEETING_HEIGHT + (down + MEETING_HEIGHT) * fw_ramp(height, 0.2, 0.6));
}

static bool is_brow(const fw_anatomy *anatomy, const outline *eye, size_t piece) {
    fw_vec3 centre = fw_to_face(&anatomy->face.frame, anatomy->pieces->centres[piece]);
    return centre.y > rim_at(eye->upper, centre.x).y + 1.3 * LASH_HEIGHT * eye->height;
}

/* The shut lid is a straight sheet between the rims, and the iris retreats behind it. */
static double measure_retreat(const fw_anatomy *anatomy, size_t side, const outline *eye) {
    double retreat = 0;
    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        if (fw_eye_of_piece(anatomy, anatomy->pieces->piece_of_node[n]) != side)
            continue;
        fw_vec3 place = fw_place_of_node(anatomy, n);
        fw_vec3 top = rim_at(eye->upper, place.x);
        fw_vec3 bottom = rim_at(eye->lower, place.x);
        double height = (place.y - bottom.y) / fw_max(top.y - bottom.y, 1e-6);
        if (height > 0 && height < 1 && place.x > eye->upper[0].x && place.x < eye->upper[FW_RIM_POINTS - 1].x)
            retreat = fw_max(retreat, place.z + IRIS_GAP - bottom.z - height * (top.z - bottom.z));
    }
    return fw_min(retreat, MOST_RETREAT);
}

void fw_close_cartoon_eye(const fw_anatomy *anatomy, size_t side, const fw_closure *wanted, double share,
                          fw_vec3 *motions) {
    share *= fw_ramp(wanted->overall, 0.5, FW_BLINK_CLOSURE);
    if (share == 0)
        return;
    const fw_pieces *pieces = anatomy->pieces;
    const fw_face_frame *frame = &anatomy->face.frame;
    outline eye = outline_of(anatomy, side);
    double closure = wanted->overall + (1 - wanted->overall) * fw_ramp(wanted->overall, FW_BLINK_CLOSURE, 0.85);
    double retreat = measure_retreat(anatomy, side, &eye);
    fw_vec3 middle = fw_scale(fw_add(eye.upper[FW_RIM_POINTS / 2], eye.lower[FW_RIM_POINTS / 2]), 0.5);
    double reach = 0.5 * fw_opening_width(anatomy, &anatomy->eyes[side]) + LID_HEIGHT * eye.height;

    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        size_t piece = pieces->piece_of_node[n];
        fw_piece_kind kind = pieces->kinds[piece];
        fw_vec3 place = fw_place_of_node(anatomy, n);
        double near =
            fw_ramp(fw_distance(place, middle) / reach, 1.4, 1.1) * fw_ramp(place.x / fw_eye_x(side), 0, 0.25);
        fw_vec3 motion = {0};
        if (fw_eye_of_piece(anatomy, piece) == side) {
            motion.z = -retreat;
            near = 1;
        } else if (near == 0 || (kind == FW_PIECE_SKIN ? anatomy->on_head[n] == 0 : kind != FW_PIECE_COVERING)) {
            continue;
        } else if (kind == FW_PIECE_SKIN || !is_brow(anatomy, &eye, piece)) {
            motion = blind_motion(&eye, place);
        }
        motion = fw_scale(fw_face_direction(frame, motion), closure * frame->span);
        motions[n] = fw_add_scaled(motions[n], fw_sub(motion, motions[n]), share * near);
    }
}

/* From 0 to 1, how much a shape is led by the corners of the mouth, as a smile or a frown is. */
static double measure_corner_lead(const fw_anatomy *anatomy, const fw_vec3 *motions) {
    const fw_opening *lips = &anatomy->lips;
    double corner = fw_max(fw_length(fw_anchor_sample(&lips->upper[0], motions)),
                           fw_length(fw_anchor_sample(&lips->upper[FW_RIM_POINTS - 1], motions)));
    double middle = fw_max(fw_length(fw_anchor_sample(&lips->upper[FW_RIM_POINTS / 2], motions)),
                           fw_length(fw_anchor_sample(&lips->lower[FW_RIM_POINTS / 2], motions)));
    return corner > 0 ? fw_ramp(middle / corner, 0.9, 0.65) : 0;
}

void fw_restyle_cartoon_mouth(const fw_anatomy *anatomy, const fw_anatomy *source, const fw_pose *jaw, double share,
                              fw_vec3 *motions) {
    const fw_face_frame *frame = &anatomy->face.frame;
    double of_jaw = fw_length(fw_pose_motion(jaw, fw_from_face(frame, anatomy->mouth_centre))) / frame->span;
    share *= fw_ramp(anatomy->mouth_scale / source->mouth_scale, 0.95, 0.75) * fw_ramp(of_jaw, 0.03, 0.005);
    if (share == 0)
        return;
    double boost = anatomy->lips.is_found ? CORNER_BOOST * measure_corner_lead(anatomy, motions) : 0;
    double half_width = anatomy->lips.is_found ? fw_opening_width(anatomy, &anatomy->lips) / 2 : 1;
    for (size_t n = 0; n < anatomy->surface->node_count; n++) {
        if (fw_is_zero(motions[n]) || fw_kind_of_node(anatomy->pieces, n) != FW_PIECE_SKIN)
            continue;
        fw_vec3 place = fw_place_of_node(anatomy, n);
        double weight = share * fw_ramp(place.y / anatomy->mouth_centre.y, 0.1, 0.4);

        /* Corners that went farther inward would cross. The cheeks only give way. */
        fw_vec3 own = fw_to_face(frame, fw_add(frame->origin, motions[n]));
        double near = fw_ramp(fw_distance(place, anatomy->mouth_centre) - half_width, BOOST_REACH, 0);
        fw_vec3 extra = fw_vec(own.x * place.x > 0 ? own.x * fw_ramp(fabs(place.x), 0, half_width) : 0,
                               own.y * fw_ramp(fabs(place.x), 0, half_width), 0);
        fw_vec3 motion =
            fw_add_scaled(motions[n], fw_face_direction(frame, extra), weight * near * boost * frame->span);

        /* The normal of a ball that stands for the head, since that of a lip turns all the way round. */
        fw_vec3 normal = fw_face_direction(frame, fw_normalize(fw_vec(1.5 * place.x, place.y + 0.1, place.z + 0.7)));
        motions[n] = fw_add_scaled(motion, normal, -0.75 * weight * fw_dot(motion, normal));
    }
}
