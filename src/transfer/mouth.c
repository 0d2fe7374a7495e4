#include "transfer/mouth.h"

/* In eye spans, on a person: how far behind the lips the front teeth are. */
#define TEETH_DEPTH 0.15
/* In eye spans: a jaw that moves less is at rest. */
#define LEAST_TRAVEL 0.02
/* A tongue that is out fills at most this share of the mouth's width. */
#define TONGUE_SHARE 0.7
/* In eye spans. The lips of a small mouth part less, so its tongue lies lower to clear the upper one. */
#define TONGUE_DROOP 0.04

/* How far the skin of a chin falls behind its jaw, on average. */
static fw_vec3 lag_of_chin(const fw_anatomy *anatomy, const fw_pose *jaw, const fw_vec3 *motions) {
    const fw_bone *chin = &anatomy->jaw.chin;
    fw_vec3 lag = {0};
    for (size_t i = 0; i < chin->count; i++) {
        fw_vec3 of_jaw = fw_pose_motion(jaw, anatomy->surface->positions[chin->nodes[i]]);
        lag = fw_add_scaled(lag, fw_sub(of_jaw, motions[chin->nodes[i]]), 1 / (double)chin->count);
    }
    return lag;
}

static void shift_pose(fw_pose *pose, fw_vec3 shift, double share) {
    pose->to_centre = fw_add_scaled(pose->to_centre, shift, share);
}

/* A cartoon's small chin drops less than the face's proportions say, and its teeth must not go on without it. */
static void keep_jaw_in_chin(const fw_carrier *carrier, const fw_cheeks *cheeks, fw_vec3 source_lag,
                             const fw_vec3 *motions, fw_pose *jaw) {
    const fw_anatomy *target = carrier->map->target.anatomy;
    double travel = fw_length(fw_pose_motion(jaw, fw_from_face(&target->face.frame, target->mouth_centre)));
    fw_vec3 own_lag = fw_carry_motion(carrier, source_lag);
    if (travel < LEAST_TRAVEL * target->size || fw_length(own_lag) > 0.5 * travel)
        return;
    fw_vec3 excess = fw_sub(lag_of_chin(target, jaw, motions), own_lag);
    double share = fw_ramp(fw_length(excess) / target->size, LEAST_TRAVEL / 2, 2 * LEAST_TRAVEL);
    shift_pose(jaw, excess, -carrier->adapt * fw_min(share, 0.8 * travel / fw_length(excess)));
    shift_pose(jaw, target->face.frame.forward,
               -carrier->adapt * fw_min(fw_measure_underbite(cheeks, jaw, motions), travel));
}

/* In the face's coordinates. */
typedef struct tongue {
    fw_vec3 tip;
    double half_width;
} tongue;

static tongue measure_tongue(const fw_anatomy *anatomy) {
    fw_box box = fw_box_of_tongue(anatomy);
    tongue own = {.half_width = (box.max.x - box.min.x) / 2};
    double total = 0;
    for (size_t i = 0; i < anatomy->tongue.count; i++) {
        fw_vec3 place = fw_place_of_node(anatomy, anatomy->tongue.nodes[i]);
        double weight = fw_ramp(place.z, 0.7 * box.max.z + 0.3 * box.min.z, box.max.z + 1e-6);
        own.tip = fw_add_scaled(own.tip, fw_sub(place, own.tip), weight > 0 ? weight / (total += weight) : 0);
    }
    own.tip.z = box.max.z;
    return own;
}

/* From the middle of the lower lip's rim to the tip of the tongue, both as posed, in the face's coordinates. */
static fw_vec3 reach_of_tongue(const fw_anatomy *anatomy, const fw_mouth_pose *pose, const fw_vec3 *motions) {
    const fw_face_frame *frame = &anatomy->face.frame;
    const fw_anchor *rim = &anatomy->lips.lower[FW_RIM_POINTS / 2];
    fw_vec3 lip = fw_add(fw_anchor_sample(rim, anatomy->surface->positions), fw_anchor_sample(rim, motions));
    fw_vec3 tip = fw_pose_point(&pose->jaws[1], fw_from_face(frame, measure_tongue(anatomy).tip));
    return fw_sub(fw_to_face(frame, fw_add(tip, fw_motion_of_tongue_tip(pose))), fw_to_face(frame, lip));
}

/* A tongue that comes out over the source's lower lip must come out over this one, from wherever it lies. */
static void aim_tongue(const fw_carrier *carrier, fw_vec3 source_reach, const fw_vec3 *motions, fw_mouth_pose *pose) {
    const fw_anatomy *target = carrier->map->target.anatomy;
    const fw_face_frame *frame = &target->face.frame;
    double share = carrier->adapt * fw_ramp(source_reach.z, -0.05, 0.02);
    double scale = target->mouth_scale / carrier->map->source.anatomy->mouth_scale;
    fw_vec3 wanted = fw_scale(source_reach, scale);
    wanted.y -= TONGUE_DROOP * fw_max(0, 1 - scale);
    fw_vec3 lack = fw_scale(fw_sub(wanted, reach_of_tongue(target, pose, motions)), share * frame->span);
    double excess =
        fw_max(0, measure_tongue(target).half_width - TONGUE_SHARE * fw_opening_width(target, &target->lips) / 2);

    /* All of it rises, but its root goes less far forward than its tip. */
    pose->tongue[0] = fw_add(pose->tongue[0], fw_face_direction(frame, fw_vec(lack.x, lack.y, 0.65 * lack.z)));
    pose->tongue[1] = fw_add_scaled(pose->tongue[1], frame->left, -share * excess * frame->span);
    pose->tongue[2] = fw_add_scaled(pose->tongue[2], frame->forward, 0.35 * lack.z);
}

static bool can_show_tongue(const fw_anatomy *anatomy) {
    return anatomy->tongue.count > 0 && anatomy->lips.is_found;
}

fw_mouth_pose fw_carry_mouth_pose(const fw_carrier *carrier, const fw_cheeks *cheeks, const fw_vec3 *source_motions,
                                  const fw_vec3 *motions) {
    const fw_anatomy *both[2] = {carrier->map->source.anatomy, carrier->map->target.anatomy};
    const fw_anatomy *source = both[FW_SOURCE];
    fw_vec3 pivots[2];
    for (size_t side = 0; side < 2; side++)
        pivots[side] =
            fw_from_face(&both[side]->face.frame,
                         fw_add(both[side]->mouth_centre, fw_vec(0, 0, -TEETH_DEPTH * both[side]->mouth_scale)));

    const fw_mouth_pose own = fw_mouth_pose_of_all(source, source_motions);
    fw_mouth_pose pose;
    for (size_t jaw = 0; jaw < 2; jaw++)
        pose.jaws[jaw] = fw_carry_pose(carrier, &own.jaws[jaw], pivots);
    for (size_t j = 0; j < FW_TONGUE_TERMS; j++)
        pose.tongue[j] = fw_carry_motion(carrier, own.tongue[j]);

    if (source->jaw.chin.count > 0 && both[FW_TARGET]->jaw.chin.count > 0)
        keep_jaw_in_chin(carrier, cheeks, lag_of_chin(source, &own.jaws[1], source_motions), motions, &pose.jaws[1]);
    if (can_show_tongue(source) && can_show_tongue(both[FW_TARGET]) && !fw_is_zero(fw_motion_of_tongue_tip(&pose)))
        aim_tongue(carrier, reach_of_tongue(source, &own, source_motions), motions, &pose);
    return pose;
}
