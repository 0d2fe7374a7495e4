#include "transfer/features.h"

#include "attachments/binding.h"
#include "attachments/blink.h"
#include "attachments/cheeks.h"
#include "transfer/cartoon.h"
#include "transfer/eyeballs.h"
#include "transfer/mouth.h"
#include "transfer/stickers.h"

/* In the unit of a transfer: a match in the mouth is good within the first distance, and worthless at the second. */
#define GOOD_MATCH 0.04
#define BAD_MATCH 0.08

struct fw_features {
    const fw_correspondence *map;
    const fw_mouth_rig *mouth;
    const fw_blink *blinks[2]; /* NULL for an eye with no rims */
    const fw_cheeks *cheeks;
    fw_stickers stickers;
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
    self->stickers = fw_find_stickers(anatomy);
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

bool fw_pose_features(fw_context *ctx, const fw_features *features, const fw_vec3 *source_motions, double adapt,
                      const fw_vec3 gazes[2], fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_correspondence *map = features->map;
    fw_vec3 *changes = FW_NEW_UNSET(ctx, &scratch, fw_vec3, map->node_count);
    if (!changes)
        return false;

    /* The teeth and the tongue, behind the lips as they now lie. */
    fw_carrier at_mouth = {map, features->mouth_node, adapt};
    fw_mouth_pose pose = fw_carry_mouth_pose(&at_mouth, features->cheeks, source_motions, motions);
    fw_restyle_cartoon_mouth(map->target.anatomy, map->source.anatomy, &pose.jaws[1], adapt, motions);
    if (!fw_move_mouth(ctx, features->mouth, &pose, motions))
        return false;
    for (size_t side = 0; side < 2; side++)
        if (map->target.anatomy->eyeballs[side].bone.count > 0)
            fw_carry_eyeball(&(fw_carrier){map, features->eye_nodes[side], adapt}, side, source_motions, gazes[side],
                             motions);

    /* The lids, over the eyeballs as they now lie. */
    memcpy(changes, motions, map->node_count * sizeof *changes);
    fw_clear_eyeballs(map->lids, adapt, motions);
    fw_closure closures[2];
    for (size_t side = 0; side < 2; side++) {
        closures[side] = fw_measure_closure(map->source.anatomy, side, source_motions);
        if (features->blinks[side] && !fw_is_cartoon_eye(map->target.anatomy, side) &&
            !fw_close_eye(ctx, features->blinks[side], &closures[side], adapt, motions))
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

    fw_move_mouth_sticker(map->target.anatomy, &features->stickers, map->source.anatomy, source_motions, motions);

    /* A cartoon's lashes are drawn on its lids, so it blinks with both as one. */
    for (size_t side = 0; side < 2; side++) {
        if (fw_is_cartoon_eye(map->target.anatomy, side))
            fw_close_cartoon_eye(map->target.anatomy, side, &closures[side], adapt, motions);
        fw_move_eye_sticker(map->target.anatomy, &features->stickers, side, &closures[side], gazes[side], motions);
    }
    return true;
}

void fw_review_features(const fw_features *features, const fw_vec3 *source_motions, const fw_vec3 *motions,
                        uint32_t troubles[FW_TROUBLE_COUNT]) {
    const fw_correspondence *map = features->map;
    for (size_t side = 0; side < 2; side++) {
        double wanted = fw_measure_closure(map->source.anatomy, side, source_motions).overall;
        const fw_blink *blink = features->blinks[side];
        if (!blink && features->stickers.eyes[side] == FW_NONE && wanted > FW_BLINK_CLOSURE)
            troubles[FW_TROUBLE_SHUT] = features->eye_nodes[side];
        if (blink && wanted > 0.9 && fw_measure_closure(map->target.anatomy, side, motions).overall < 0.9 * wanted)
            troubles[FW_TROUBLE_OPEN_LID] =
                fw_heaviest_vertex(&map->target.anatomy->eyes[side].upper[FW_RIM_POINTS / 2]);
        if (blink && troubles[FW_TROUBLE_EYEBALL] == FW_NONE && map->target.anatomy->eyeballs[side].is_round)
            troubles[FW_TROUBLE_EYEBALL] = fw_find_pierced_lid(blink, motions);
    }
    if (features->stickers.mouth != FW_NONE)
        troubles[FW_TROUBLE_SEALED] = FW_NONE;
    troubles[FW_TROUBLE_TEETH] = fw_find_pierced_cheek(features->cheeks, motions);
}
