#include "wrap/seating.h"

#include "anatomy/eyeballs.h"
#include "attachments/attachments.h"
#include "attachments/mouth_rig.h"
#include "numeric/matrix.h"

/* People's lips are up to this many times as large, or as small, for their face. */
#define MOUTH_VARIATION 1.15

/* The similarity that is nearest to what the warp does to a bone. */
static fw_pose fit_bone(const fw_anatomy *anatomy, const fw_bone *bone, const fw_vec3 *motions) {
    fw_vec3 from[FW_BONE_SAMPLES];
    fw_vec3 to[FW_BONE_SAMPLES];
    for (size_t i = 0; i < bone->count; i++) {
        from[i] = anatomy->surface->positions[bone->nodes[i]];
        to[i] = fw_add(from[i], motions[bone->nodes[i]]);
    }
    return fw_procrustes(from, to, NULL, bone->count, true);
}

static fw_vec3 moved_point(const fw_anatomy *anatomy, const fw_anchor *anchor, const fw_vec3 *motions) {
    return fw_add(fw_anchor_sample(anchor, anatomy->surface->positions), fw_anchor_sample(anchor, motions));
}

/* The corners place and size an eye, since its lids may be shut. It then sinks until the lids clear it as they did. */
static fw_pose seat_eyeball(const fw_anatomy *anatomy, size_t side, const fw_vec3 *motions) {
    const fw_opening *eye = &anatomy->eyes[side];
    const fw_eyeball *ball = &anatomy->eyeballs[side];
    fw_pose pose = fit_bone(anatomy, &anatomy->upper_face, motions);
    if (!eye->is_found) {
        fw_pose own = fit_bone(anatomy, &ball->bone, motions);
        return (fw_pose){pose.rotation, pose.scale, own.from_centre, own.to_centre};
    }
    fw_vec3 before[2];
    fw_vec3 after[2];
    for (size_t end = 0; end < 2; end++) {
        before[end] = fw_anchor_sample(&eye->lower[end * (FW_RIM_POINTS - 1)], anatomy->surface->positions);
        after[end] = moved_point(anatomy, &eye->lower[end * (FW_RIM_POINTS - 1)], motions);
    }
    /* Eyeballs differ less between people than their openings do. */
    pose.scale = sqrt(pose.scale * fw_distance(after[0], after[1]) / fw_distance(before[0], before[1]));
    pose.from_centre = fw_centroid(before, 2);
    pose.to_centre = fw_centroid(after, 2);

    fw_vec3 forward = fw_mat3_apply(&pose.rotation, anatomy->face.frame.forward);
    for (size_t round = 0; ball->is_round && round < 3; round++) {
        double lack = 0;
        for (size_t i = 0; i < 2 * (size_t)FW_RIM_POINTS; i++) {
            const fw_anchor *rim = &(i % 2 ? eye->lower : eye->upper)[i / 2];
            lack += pose.scale * fw_distance(fw_anchor_sample(rim, anatomy->surface->positions), ball->pivot) -
                    fw_distance(moved_point(anatomy, rim, motions), fw_pose_point(&pose, ball->pivot));
        }
        pose.to_centre = fw_add_scaled(pose.to_centre, forward, -lack / (2 * FW_RIM_POINTS));
    }
    return pose;
}

/* The warp gives teeth the size of the lips, but people's differ less than that. A cartoon's must still fit. */
static fw_pose seat_teeth(const fw_anatomy *anatomy, size_t jaw, const fw_vec3 *motions) {
    fw_pose pose = fit_bone(anatomy, &anatomy->teeth[jaw], motions);
    fw_vec3 front = fw_from_face(&anatomy->face.frame, anatomy->mouth_centre);
    double scale = pose.scale / fw_clamp(pose.scale, 1 / MOUTH_VARIATION, MOUTH_VARIATION);
    return (fw_pose){pose.rotation, scale, front, fw_pose_point(&pose, front)};
}

static bool fit_solids(fw_context *ctx, const fw_anatomy *anatomy, const bool *is_in_mouth, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_pieces *pieces = anatomy->pieces;
    for (size_t side = 0; side < 2; side++) {
        if (anatomy->eyeballs[side].bone.count == 0)
            continue;
        fw_pose pose = seat_eyeball(anatomy, side, motions);
        for (size_t p = 0; p < pieces->count; p++) {
            const uint32_t *nodes = fw_piece_nodes(pieces, p);
            for (size_t i = 0; fw_eye_of_piece(anatomy, p) == side && i < fw_piece_size(pieces, p); i++)
                motions[nodes[i]] = fw_pose_motion(&pose, anatomy->surface->positions[nodes[i]]);
        }
    }

    /* With no teeth, the warp is as good as anything for the lining. */
    if (anatomy->teeth[0].count == 0 || anatomy->teeth[1].count == 0)
        return true;
    fw_mouth_pose pose = {.jaws = {seat_teeth(anatomy, 0, motions), seat_teeth(anatomy, 1, motions)}};
    const fw_mouth_rig *mouth = fw_rig_mouth(ctx, &scratch, anatomy, is_in_mouth, NULL);
    return mouth && fw_move_mouth(ctx, mouth, &pose, motions);
}

bool fw_seat_pieces(fw_context *ctx, const fw_anatomy *anatomy, bool is_expression, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    size_t count = anatomy->surface->node_count;
    bool *is_attached = FW_NEW_UNSET(ctx, &scratch, bool, count);
    bool *is_in_mouth = FW_NEW_UNSET(ctx, &scratch, bool, count);
    if (!is_attached || !is_in_mouth)
        return false;
    bool fits_solids = fw_has_face(anatomy) && !is_expression && anatomy->upper_face.count > 0;
    for (size_t n = 0; n < count; n++) {
        fw_piece_kind kind = fw_kind_of_node(anatomy->pieces, n);
        is_in_mouth[n] = fw_has_face(anatomy) && anatomy->mouth[n].role >= FW_MOUTH_LINING;
        is_attached[n] = kind == FW_PIECE_SOLID || is_in_mouth[n] ? !fits_solids : kind != FW_PIECE_SKIN;
    }
    const fw_attachments *attachments = fw_attach_pieces(ctx, &scratch, anatomy, is_attached);
    return attachments && (!fits_solids || fit_solids(ctx, anatomy, is_in_mouth, motions)) &&
           fw_move_attachments(ctx, attachments, motions);
}
