#include "transfer/features.h"

#include "attachments/binding.h"
#include "attachments/blink.h"
#include "attachments/cheeks.h"
#include "attachments/mouth_rig.h"
#include "numeric/matrix.h"
#include "transfer/cartoon.h"

/* In eye spans: how far behind the lips the front teeth are, and the radius of a person's eyeball. */
#define TEETH_DEPTH 0.15
#define EYE_RADIUS 0.135
/* In the unit of a transfer: a match in the mouth is good within the first distance, and worthless at the second. */
#define GOOD_MATCH 0.04
#define BAD_MATCH 0.08
/* A flat iris goes this share of its eye's size for each radian. */
#define IRIS_TRAVEL 0.3
/* An eyeball that turns less, in radians, was not meant to. */
#define LEAST_TURN 0.02
/* Motions below this share of an eye span are a fit's rounding. */
#define STILLNESS 1e-9

struct fw_features {
    const fw_correspondence *map;
    const fw_mouth_rig *mouth;
    const fw_blink *blinks[2]; /* NULL for an eye with no rims */
    double tongue_depths[2];   /* of the source and the target */
    const fw_cheeks *cheeks;
    const fw_binding *twins;           /* lashes that the source has too */
    uint32_t mouth_node, eye_nodes[2]; /* of the skin, whose proportions stand for those of the whole feature */
};

static uint32_t node_near(const fw_anatomy *anatomy, fw_vec3 place) {
    fw_anchor anchor = fw_bvh_closest(anatomy->pieces->skin->bvh, fw_from_face(&anatomy->face.frame, place)).anchor;
    return fw_heaviest_vertex(&anchor);
}

/* A match is trusted if it is close and on the same jaw, and if most of its kind are: a few good ones would be lumps.
 */
static void trust_matches(const fw_correspondence *map, const fw_match *matches, double *trusts) {
    const fw_mouth_node *own = map->target.anatomy->mouth;
    double areas[FW_MOUTH_TONGUE + 1] = {0};
    double trusted[FW_MOUTH_TONGUE + 1] = {0};
    for (size_t n = 0; n < map->node_count; n++) {
        if (own[n].role < FW_MOUTH_LINING || matches[n].triangle == FW_NONE)
            continue;
        const fw_mouth_node *other = &map->source.anatomy->mouth[fw_heaviest_vertex(&matches[n].anchor)];
        bool is_alike = other->role == own[n].role && fabsf(other->jaw_share - own[n].jaw_share) < 0.6F;
        trusts[n] = is_alike ? fw_ramp(sqrt(matches[n].cost), BAD_MATCH, GOOD_MATCH) : 0;
        areas[own[n].role] += map->target.surface->areas[n];
        trusted[own[n].role] += map->target.surface->areas[n] * trusts[n];
    }
    for (size_t n = 0; n < map->node_count; n++)
        if (trusts[n] > 0 && areas[own[n].role] > 0)
            trusts[n] *= (1 - map->uncertainties[n]) * fw_ramp(trusted[own[n].role] / areas[own[n].role], 0.55, 0.75);
}

/* How far the tip of the tongue lies behind the lips, in eye spans. */
static double depth_of_tongue(const fw_anatomy *anatomy) {
    double tip = -INFINITY;
    for (size_t n = 0; n < anatomy->surface->node_count; n++)
        tip = anatomy->mouth[n].tongue_share > 0.5F ? fw_max(tip, fw_place_of_node(anatomy, n).z) : tip;
    return anatomy->mouth_centre.z - tip;
}

fw_features *fw_rig_features(fw_context *ctx, fw_arena *arena, const fw_correspondence *map, const fw_match *matches) {
    FW_SCOPED_ARENA(scratch);
    const fw_anatomy *anatomy = map->target.anatomy;
    fw_features *self = FW_NEW(ctx, arena, fw_features, 1);
    bool *is_in_mouth = FW_NEW_UNSET(ctx, &scratch, bool, map->node_count);
    bool *is_twin = FW_NEW_UNSET(ctx, &scratch, bool, map->node_count);
    double *trusts = FW_NEW(ctx, &scratch, double, map->node_count);
    if (!self || !is_in_mouth || !is_twin || !trusts)
        return NULL;
    for (size_t n = 0; n < map->node_count; n++) {
        is_in_mouth[n] = anatomy->mouth[n].role >= FW_MOUTH_LINING;
        is_twin[n] = fw_kind_of_node(anatomy->pieces, n) == FW_PIECE_COVERING && !map->is_orphan[n];
    }
    trust_matches(map, matches, trusts);

    self->map = map;
    self->tongue_depths[FW_SOURCE] = depth_of_tongue(map->source.anatomy);
    self->tongue_depths[FW_TARGET] = depth_of_tongue(anatomy);
    self->mouth_node = node_near(anatomy, anatomy->mouth_centre);
    for (size_t side = 0; side < 2; side++) {
        self->eye_nodes[side] = node_near(anatomy, fw_vec(fw_eye_x(side), 0, 0.1));
        if (anatomy->eyes[side].is_found && !(self->blinks[side] = fw_rig_blink(ctx, arena, anatomy, side)))
            return NULL;
    }
    self->mouth = fw_rig_mouth(ctx, arena, anatomy, is_in_mouth, trusts);
    self->cheeks = self->mouth ? fw_find_cheeks(ctx, arena, anatomy) : NULL;
    self->twins = self->cheeks ? fw_bind(ctx, arena, anatomy->surface, anatomy->pieces->skin,
                                         &(fw_binding_options){.is_bound = is_twin, .growth_size = INFINITY})
                               : NULL;
    return self->twins ? self : NULL;
}

/* A motion of the source in the target's axes and units, and in the proportions of the face around a node. */
static fw_vec3 carry_motion(const fw_correspondence *map, fw_vec3 motion, uint32_t node, double adapt) {
    if (fw_length(motion) < STILLNESS * map->source.anatomy->size)
        return fw_vec(0, 0, 0);
    fw_vec3 plain = fw_scale(fw_pose_direction(&map->source_to_frame, motion), 1 / map->target.to_frame.scale);
    return fw_add_scaled(plain, fw_sub(fw_mat3_apply(&map->proportions.wide[node], plain), plain), adapt);
}

/* The same turn about the target's pivot as about the source's, and the pivot's shift in proportion. */
static fw_pose carry_pose(const fw_correspondence *map, const fw_pose *pose, const fw_vec3 pivots[2], uint32_t node,
                          double adapt) {
    fw_vec3 shift = carry_motion(map, fw_pose_motion(pose, pivots[FW_SOURCE]), node, adapt);
    fw_pose carried = {fw_mat3_identity(), 1, pivots[FW_TARGET], fw_add(pivots[FW_TARGET], shift)};
    double turn2 = 0;
    for (size_t k = 0; k < 3; k++)
        turn2 += fw_distance2(pose->rotation.rows[k], carried.rotation.rows[k]);
    if (turn2 < STILLNESS * STILLNESS)
        return (fw_pose){.rotation = carried.rotation, .scale = 1, .to_centre = shift};
    const fw_mat3 *axes = &map->source_to_frame.rotation;
    fw_mat3 turned = fw_mat3_multiply(axes, &pose->rotation);
    for (size_t k = 0; k < 3; k++)
        carried.rotation.rows[k] = fw_mat3_apply(axes, turned.rows[k]);
    return carried;
}

/* How far the skin of a chin goes along a direction, in its own mesh's units. */
static double travel_of_chin(const fw_anatomy *anatomy, const fw_vec3 *motions, fw_vec3 direction) {
    double sum = 0;
    for (size_t i = 0; i < anatomy->jaw.chin.count; i++)
        sum += fw_dot(motions[anatomy->jaw.chin.nodes[i]], direction) / (double)anatomy->jaw.chin.count;
    return sum;
}

/* The same if it were fixed to the jaw. */
static double travel_with_jaw(const fw_anatomy *anatomy, const fw_pose *jaw, fw_vec3 direction) {
    double sum = 0;
    for (size_t i = 0; i < anatomy->jaw.chin.count; i++)
        sum += fw_dot(fw_pose_motion(jaw, anatomy->surface->positions[anatomy->jaw.chin.nodes[i]]), direction) /
               (double)anatomy->jaw.chin.count;
    return sum;
}

/* A cartoon's small chin drops less than the face's proportions say, and its teeth must not go on without it. */
static void keep_jaw_in_chin(const fw_correspondence *map, const fw_pose *own, const fw_vec3 *source_motions,
                             const fw_vec3 *motions, double adapt, fw_pose *jaw) {
    const fw_anatomy *source = map->source.anatomy;
    const fw_anatomy *target = map->target.anatomy;
    fw_vec3 shift = fw_sub(jaw->to_centre, jaw->from_centre);
    if (fw_length(shift) < 0.02 * target->size || source->jaw.chin.count == 0 || target->jaw.chin.count == 0)
        return;
    fw_vec3 direction = fw_normalize(shift);
    fw_vec3 on_source = fw_mat3_apply_transposed(&map->source_to_frame.rotation, direction);
    double followed = travel_of_chin(source, source_motions, on_source) / travel_with_jaw(source, own, on_source);
    if (!(followed > 0.5 && followed < 1.5))
        return;
    double excess = travel_with_jaw(target, jaw, direction) - travel_of_chin(target, motions, direction) / followed;
    jaw->to_centre = fw_add_scaled(jaw->to_centre, direction,
                                   -adapt * fw_clamp(excess, -0.3 * fw_length(shift), 0.8 * fw_length(shift)));
}

/* A tongue that comes out between the source's lips must come out between these, from wherever it lies. */
static void reach_with_tongue(const fw_features *self, double adapt, fw_mouth_pose *pose) {
    const fw_anatomy *target = self->map->target.anatomy;
    const fw_face_frame *frame = &target->face.frame;
    fw_vec3 of_tip = fw_add(fw_add(pose->tongue[0], pose->tongue[2]), pose->tongue[3]);
    double reach = fw_dot(of_tip, frame->forward) / frame->span;
    const double *depths = self->tongue_depths;
    if (!(reach > 0 && isfinite(depths[FW_SOURCE]) && isfinite(depths[FW_TARGET])))
        return;
    double share = adapt * fw_ramp(reach / fw_max(depths[FW_SOURCE], 0.05), 0.5, 1);
    double wanted = depths[FW_TARGET] + target->mouth_scale * (reach - depths[FW_SOURCE]);
    for (size_t j = 0; j < FW_TONGUE_TERMS; j++) {
        double forward = fw_dot(pose->tongue[j], frame->forward);
        fw_vec3 aside = fw_add_scaled(pose->tongue[j], frame->forward, -forward);
        pose->tongue[j] = fw_add_scaled(fw_scale(aside, 1 + share * (target->mouth_scale - 1)), frame->forward,
                                        forward * (1 + share * (fw_clamp(wanted / reach, 0.3, 2.5) - 1)));
    }
}

static bool pose_mouth(fw_context *ctx, const fw_features *self, const fw_vec3 *source_motions, double adapt,
                       fw_vec3 *motions) {
    const fw_correspondence *map = self->map;
    const fw_anatomy *both[2] = {map->source.anatomy, map->target.anatomy};
    fw_vec3 pivots[2];
    for (size_t side = 0; side < 2; side++)
        pivots[side] =
            fw_from_face(&both[side]->face.frame,
                         fw_add(both[side]->mouth_centre, fw_vec(0, 0, -TEETH_DEPTH * both[side]->mouth_scale)));
    fw_mouth_pose pose = fw_mouth_pose_of_all(both[FW_SOURCE], source_motions);
    fw_pose own_jaw = pose.jaws[1];
    for (size_t jaw = 0; jaw < 2; jaw++)
        pose.jaws[jaw] = carry_pose(map, &pose.jaws[jaw], pivots, self->mouth_node, adapt);
    for (size_t j = 0; j < FW_TONGUE_TERMS; j++)
        pose.tongue[j] = carry_motion(map, pose.tongue[j], self->mouth_node, adapt);
    keep_jaw_in_chin(map, &own_jaw, source_motions, motions, adapt, &pose.jaws[1]);
    reach_with_tongue(self, adapt, &pose);
    fw_soften_cartoon_mouth(both[FW_TARGET], both[FW_SOURCE]->mouth_scale, &pose.jaws[1], adapt, motions);
    return fw_move_mouth(ctx, self->mouth, &pose, motions);
}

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

static fw_pose find_eyeball_pose(const fw_features *self, size_t side, const fw_vec3 *source_motions, double adapt,
                                 fw_vec3 gaze) {
    const fw_correspondence *map = self->map;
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
    pose = carry_pose(map, &pose, pivots, self->eye_nodes[side], adapt);
    fw_vec3 shift = fw_pose_motion(&pose, to->pivot);
    bool is_turned = fw_distance(fw_mat3_apply(&pose.rotation, frame->forward), frame->forward) > LEAST_TURN;
    bool is_slid = has_own && !from->is_round && !fw_is_zero(shift);

    /* The slide of a flat iris is a ball's turn, and the other way round. */
    if (is_slid)
        return to->is_round ? look_toward(target, fw_add_scaled(shift, frame->forward, EYE_RADIUS * frame->span),
                                          to->pivot, fw_vec(0, 0, 0))
                            : pose;
    if (!is_turned && !fw_is_zero(gaze))
        pose = look_toward(target, fw_face_direction(frame, fw_vec(tan(gaze.x), tan(gaze.y), 1)), to->pivot, shift);
    return to->is_round || !(is_turned || !fw_is_zero(gaze)) ? pose : slide_instead(target, side, &pose);
}

static void pose_eyeball(const fw_anatomy *anatomy, size_t side, fw_pose pose, fw_vec3 *motions) {
    for (size_t p = 0; p < anatomy->pieces->count; p++) {
        const uint32_t *nodes = fw_piece_nodes(anatomy->pieces, p);
        if (fw_eye_of_piece(anatomy, p) != side)
            continue;
        bool stays = fw_is_white_of_eye(anatomy, p);
        for (size_t i = 0; i < fw_piece_size(anatomy->pieces, p); i++)
            motions[nodes[i]] = stays ? fw_vec(0, 0, 0) : fw_pose_motion(&pose, anatomy->surface->positions[nodes[i]]);
    }
}

bool fw_pose_features(fw_context *ctx, const fw_features *features, const fw_vec3 *source_motions, double adapt,
                      const fw_vec3 gazes[2], fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_correspondence *map = features->map;
    fw_vec3 *changes = FW_NEW_UNSET(ctx, &scratch, fw_vec3, map->node_count);
    if (!changes || !pose_mouth(ctx, features, source_motions, adapt, motions))
        return false;
    for (size_t side = 0; side < 2; side++)
        if (map->target.anatomy->eyeballs[side].bone.count > 0)
            pose_eyeball(map->target.anatomy, side,
                         find_eyeball_pose(features, side, source_motions, adapt, gazes[side]), motions);

    /* The lids, over the eyeballs as they now lie. */
    memcpy(changes, motions, map->node_count * sizeof *changes);
    fw_clear_eyeballs(map->lids, adapt, motions);
    for (size_t side = 0; side < 2; side++) {
        fw_closure closure = fw_measure_closure(map->source.anatomy, side, source_motions);
        if (features->blinks[side] && !fw_is_cartoon_eye(map->target.anatomy, side) &&
            !fw_close_eye(ctx, features->blinks[side], &closure, adapt, motions))
            return false;
    }

    /* Lashes that have the source's motion take what the lids have gained on it. */
    for (size_t n = 0; n < map->node_count; n++)
        changes[n] = fw_sub(motions[n], changes[n]);
    fw_binding_follow(features->twins, changes, changes);
    fw_bound_nodes twins = fw_binding_nodes(features->twins);
    for (size_t i = 0; i < twins.count; i++)
        motions[twins.nodes[i]] = fw_add(motions[twins.nodes[i]], changes[twins.nodes[i]]);
    if (!fw_move_attachments(ctx, map->orphans, motions))
        return false;

    /* A cartoon's lashes are drawn on its lids, so it blinks with both as one. */
    for (size_t side = 0; side < 2; side++) {
        fw_closure closure = fw_measure_closure(map->source.anatomy, side, source_motions);
        if (fw_is_cartoon_eye(map->target.anatomy, side))
            fw_close_cartoon_eye(map->target.anatomy, side, &closure, adapt, motions);
    }
    return true;
}

void fw_review_features(const fw_features *features, const fw_vec3 *source_motions, const fw_vec3 *motions,
                        uint32_t troubles[FW_TROUBLE_COUNT]) {
    const fw_correspondence *map = features->map;
    for (size_t side = 0; side < 2; side++) {
        double wanted = fw_measure_closure(map->source.anatomy, side, source_motions).overall;
        const fw_blink *blink = features->blinks[side];
        if (!blink && wanted > FW_BLINK_CLOSURE)
            troubles[FW_TROUBLE_SHUT] = features->eye_nodes[side];
        if (blink && wanted > 0.9 && fw_measure_closure(map->target.anatomy, side, motions).overall < 0.9 * wanted)
            troubles[FW_TROUBLE_OPEN_LID] =
                fw_heaviest_vertex(&map->target.anatomy->eyes[side].upper[FW_RIM_POINTS / 2]);
        if (blink && troubles[FW_TROUBLE_EYEBALL] == FW_NONE && map->target.anatomy->eyeballs[side].is_round)
            troubles[FW_TROUBLE_EYEBALL] = fw_find_pierced_lid(blink, motions);
    }
    troubles[FW_TROUBLE_TEETH] = fw_find_pierced_cheek(features->cheeks, motions);
}
