#include "attachments/attachments.h"

#include "attachments/binding.h"
#include "attachments/mouth_rig.h"
#include "attachments/skeleton.h"
#include "attachments/worn.h"

/* A head of hair with more nodes is bound only for a motion that it follows, which no expression is. */
enum {
    MAX_WORN_BOUND_AHEAD = 8000
};

struct fw_attachments {
    const fw_anatomy *anatomy;
    const fw_binding *coverings;
    const fw_skeleton *solids;
    const fw_mouth_rig *mouth; /* NULL with no face */
    bool *is_worn;             /* one a node */
    const fw_binding *worn;    /* may be NULL */
};

bool fw_is_attachable(const fw_anatomy *anatomy, size_t node) {
    return fw_kind_of_node(anatomy->pieces, node) != FW_PIECE_SKIN ||
           (anatomy->has_welded_teeth && anatomy->mouth[node].role >= FW_MOUTH_LINING);
}

static const fw_binding *bind_nodes(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, const bool *is_bound) {
    return fw_bind(ctx, arena, anatomy->surface, anatomy->pieces->skin,
                   &(fw_binding_options){.is_bound = is_bound, .growth_size = INFINITY});
}

fw_attachments *fw_attach_pieces(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, const bool *is_attached) {
    FW_SCOPED_ARENA(scratch);
    size_t count = anatomy->surface->node_count;
    fw_attachments *self = FW_NEW(ctx, arena, fw_attachments, 1);
    bool *is_worn = FW_NEW(ctx, arena, bool, count);
    bool *is_covering = FW_NEW(ctx, &scratch, bool, count);
    bool *is_solid = FW_NEW(ctx, &scratch, bool, count);
    bool *is_in_mouth = FW_NEW(ctx, &scratch, bool, count);
    if (!self || !is_worn || !is_covering || !is_solid || !is_in_mouth)
        return NULL;

    size_t worn_count = 0;
    for (size_t n = 0; n < count; n++) {
        fw_piece_kind kind = fw_kind_of_node(anatomy->pieces, n);
        if (is_attached ? !is_attached[n] : !fw_is_attachable(anatomy, n))
            continue;
        is_in_mouth[n] = fw_has_face(anatomy) && anatomy->mouth[n].role >= FW_MOUTH_LINING;
        is_solid[n] = kind == FW_PIECE_SOLID && !is_in_mouth[n];
        is_covering[n] = kind == FW_PIECE_COVERING;
        is_worn[n] = fw_is_worn(kind);
        worn_count += is_worn[n];
    }

    *self = (fw_attachments){.anatomy = anatomy, .is_worn = worn_count ? is_worn : NULL};
    self->coverings = bind_nodes(ctx, arena, anatomy, is_covering);
    self->solids = self->coverings ? fw_skeleton_build(ctx, arena, anatomy->surface, anatomy->pieces, is_solid) : NULL;
    if (!self->solids)
        return NULL;
    if (worn_count > 0 && worn_count <= MAX_WORN_BOUND_AHEAD &&
        !(self->worn = bind_nodes(ctx, arena, anatomy, is_worn)))
        return NULL;
    if (memchr(is_in_mouth, true, count) && !(self->mouth = fw_rig_mouth(ctx, arena, anatomy, is_in_mouth, NULL)))
        return NULL;
    return self;
}

static bool move_worn(fw_context *ctx, const fw_attachments *self, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_anatomy *anatomy = self->anatomy;
    double reshaping = fw_reshaping(anatomy, motions);
    if (reshaping == 0) {
        for (size_t n = 0; n < anatomy->surface->node_count; n++)
            motions[n] = self->is_worn[n] ? fw_vec(0, 0, 0) : motions[n];
        return true;
    }
    const fw_binding *worn = self->worn ? self->worn : bind_nodes(ctx, &scratch, anatomy, self->is_worn);
    if (!worn)
        return false;
    fw_binding_follow(worn, motions, motions);
    fw_bound_nodes bound = fw_binding_nodes(worn);
    for (size_t i = 0; i < bound.count; i++) {
        uint32_t n = bound.nodes[i];
        double share = fw_share_of_worn(anatomy, fw_kind_of_node(anatomy->pieces, n), anatomy->surface->positions[n],
                                        bound.roots[i].distance);
        motions[n] = fw_scale(motions[n], reshaping * share);
    }
    return true;
}

bool fw_move_attachments(fw_context *ctx, const fw_attachments *attachments, fw_vec3 *motions) {
    if (attachments->mouth) {
        fw_mouth_pose pose = fw_mouth_pose_of_skin(attachments->anatomy, motions);
        if (!fw_move_mouth(ctx, attachments->mouth, &pose, motions))
            return false;
    }
    fw_skeleton_move(attachments->solids, motions);
    fw_binding_follow(attachments->coverings, motions, motions);
    return !attachments->is_worn || move_worn(ctx, attachments, motions);
}
