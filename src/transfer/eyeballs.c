#include "transfer/eyeballs.h"

#include "anatomy/eyeballs.h"
#include "transfer/cartoon.h"

/* Of a person's eyeball, in eye spans. */
#define EYE_RADIUS 0.135
/* A flat iris goes this share of its eye's size for each radian. */
#define IRIS_TRAVEL 0.35
/* In eye spans: layers of an iris that are higher over the white may sink to this. They all rise by a share of their
 * way, since the white has corners. */
#define HIGHEST_LAYER 0.04
#define IRIS_LIFT 0.06
/* An eyeball that turns less, in radians, was not meant to. */
#define LEAST_TURN 0.02

/* A flat iris would swing out through the lids, so it slides between the corners of its eye. */
static fw_pose slide_instead(const fw_anatomy *anatomy, size_t side, const fw_pose *turn) {
    const fw_face_frame *frame = &anatomy->face.frame;
    const fw_opening *eye = &anatomy->eyes[side];
    fw_vec3 across = fw_vec(2 * EYE_RADIUS, 0, 0);
    fw_vec3 upward = fw_vec(0, EYE_RADIUS, 0);
    if (eye->is_found) {
        across = fw_sub(fw_place_of_anchor(anatomy, &eye->lower[FW_RIM_POINTS - 1]),
                        fw_place_of_anchor(anatomy, &eye->lower[0]));
        upward = fw_sub(fw_place_of_anchor(anatomy, &eye->upper[FW_RIM_POINTS / 2]),
                        fw_place_of_anchor(anatomy, &eye->lower[FW_RIM_POINTS / 2]));
        across.y = upward.x = 0;
    }
    fw_vec3 gaze = fw_mat3_apply(&turn->rotation, frame->forward);
    fw_vec3 slide = fw_add_scaled(fw_scale(across, fw_dot(gaze, frame->left)), upward, fw_dot(gaze, frame->up));
    slide.z = fw_min(slide.z, 0);
    fw_vec3 shift = fw_add_scaled(fw_sub(turn->to_centre, turn->from_centre), fw_face_direction(frame, slide),
                                  IRIS_TRAVEL * frame->span);
    return (fw_pose){.rotation = fw_mat3_identity(), .scale = 1, .to_centre = shift};
}

/* The turn about a pivot that brings the gaze there from straight ahead. */
static fw_pose look_toward(const fw_anatomy *anatomy, fw_vec3 direction, fw_vec3 pivot, fw_vec3 shift) {
    fw_mat3 covariance = {0};
    fw_mat3_add_outer(&covariance, anatomy->face.frame.forward, fw_normalize(direction));
    return (fw_pose){fw_best_rotation(&covariance), 1, pivot, fw_add(pivot, shift)};
}

/* A cartoon's iris may lie on a ball so much larger than its eye that a person's turn would take it out of sight. */
static fw_pose turn_within_eye(const fw_anatomy *anatomy, size_t side, const fw_pose *turn) {
    const fw_opening *eye = &anatomy->eyes[side];
    if (!fw_is_cartoon_eye(anatomy, side))
        return *turn;
    fw_vec3 pivot = anatomy->eyeballs[side].pivot;
    double radius = fw_distance(fw_anchor_sample(&eye->lower[FW_RIM_POINTS / 2], anatomy->surface->positions), pivot);
    double share = fw_min(1, IRIS_TRAVEL * fw_opening_width(anatomy, eye) * anatomy->size / radius);
    fw_vec3 forward = anatomy->face.frame.forward;
    fw_vec3 gaze = fw_add_scaled(forward, fw_sub(fw_mat3_apply(&turn->rotation, forward), forward), share);
    return look_toward(anatomy, gaze, pivot, fw_pose_motion(turn, pivot));
}

static fw_pose find_pose(const fw_carrier *carrier, size_t side, const fw_vec3 *source_motions, fw_vec3 gaze) {
    const fw_correspondence *map = carrier->map;
    const fw_anatomy *source = map->source.anatomy;
    const fw_anatomy *target = map->target.anatomy;
    const fw_eyeball *from = &source->eyeballs[side];
    const fw_eyeball *to = &target->eyeballs[side];
    const fw_face_frame *frame = &target->face.frame;

    /* A source with no eyeballs has them where they would be, on its skull. */
    bool has_own = from->bone.count > 0;
    fw_vec3 pivots[2] = {
        has_own ? from->pivot : fw_from_face(&source->face.frame, fw_vec(fw_eye_x(side), 0, -EYE_RADIUS)), to->pivot};
    fw_pose pose = fw_bone_pose(has_own ? &from->bone : &source->skull, source->surface->positions, source_motions);
    pose = fw_carry_pose(carrier, &pose, pivots);
    fw_vec3 shift = fw_pose_motion(&pose, to->pivot);
    bool is_turned = fw_distance(fw_mat3_apply(&pose.rotation, frame->forward), frame->forward) > LEAST_TURN;
    bool is_slid = has_own && !from->is_round && !fw_is_zero(shift);

    /* The slide of a flat iris is a ball's turn, and the other way round. */
    if (is_slid && !to->is_round)
        return pose;
    if (is_slid)
        pose = look_toward(target, fw_add_scaled(shift, frame->forward, EYE_RADIUS * frame->span), to->pivot,
                           fw_vec(0, 0, 0));
    else if (!is_turned && !fw_is_zero(gaze))
        pose = look_toward(target, fw_face_direction(frame, fw_vec(tan(gaze.x), tan(gaze.y), 1)), to->pivot, shift);
    else if (!is_turned)
        return pose;
    return to->is_round ? turn_within_eye(target, side, &pose) : slide_instead(target, side, &pose);
}

/* An iris that moves over a white that does not must stay on top of it. */
static fw_vec3 ride_on_white(const fw_anatomy *anatomy, size_t white, size_t node, fw_vec3 motion) {
    const fw_face_frame *frame = &anatomy->face.frame;
    fw_front_view view = {frame, anatomy->surface->bvh, fw_is_of_piece, &(fw_piece_filter){anatomy->pieces, white}};
    fw_vec3 before = fw_place_of_node(anatomy, node);
    fw_vec3 after = fw_to_face(frame, fw_add(anatomy->surface->positions[node], motion));
    double height = fw_min(before.z - fw_look_at(&view, before.x, before.y).z, HIGHEST_LAYER);
    double least = fw_look_at(&view, after.x, after.y).z + height + IRIS_LIFT * fw_distance(before, after);
    return fw_add_scaled(motion, frame->forward, fw_max(0, least - after.z) * frame->span);
}

void fw_carry_eyeball(const fw_carrier *carrier, size_t side, const fw_vec3 *source_motions, fw_vec3 gaze,
                      fw_vec3 *motions) {
    const fw_anatomy *anatomy = carrier->map->target.anatomy;
    const fw_pieces *pieces = anatomy->pieces;
    fw_pose pose = find_pose(carrier, side, source_motions, gaze);
    size_t white = FW_NONE;
    for (size_t p = 0; p < pieces->count; p++)
        white = fw_eye_of_piece(anatomy, p) == side && fw_is_white_of_eye(anatomy, p) ? p : white;

    for (size_t p = 0; p < pieces->count; p++) {
        if (fw_eye_of_piece(anatomy, p) != side)
            continue;
        bool stays = white != FW_NONE && fw_is_white_of_eye(anatomy, p);
        for (const uint32_t *n = fw_piece_nodes(pieces, p); n < fw_piece_nodes(pieces, p) + fw_piece_size(pieces, p);
             n++) {
            motions[*n] = stays ? fw_vec(0, 0, 0) : fw_pose_motion(&pose, anatomy->surface->positions[*n]);
            if (white != FW_NONE && !fw_is_zero(motions[*n]))
                motions[*n] = ride_on_white(anatomy, white, *n, motions[*n]);
        }
    }
}
