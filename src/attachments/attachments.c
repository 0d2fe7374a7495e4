#include "attachments/attachments.h"

#include "attachments/binding.h"
#include "attachments/skeleton.h"

struct fw_attachments {
    const fw_binding *coverings;
    const fw_skeleton *solids;
};

/* A prop across the room is no part of the head, and would swing on a long lever. */
static const bool *pieces_within_reach(fw_context *ctx, fw_arena *arena, const fw_surface *surface,
                                       const fw_pieces *pieces, const bool *is_attached) {
    bool *flags = FW_NEW(ctx, arena, bool, pieces->count);
    fw_box head = fw_box_empty();
    for (size_t n = 0; n < surface->node_count; n++)
        if (fw_kind_of_node(pieces, n) == FW_PIECE_SKIN)
            fw_box_include(&head, surface->positions[n]);
    for (size_t n = 0; flags && n < surface->node_count; n++) {
        uint32_t piece = pieces->piece_of_node[n];
        flags[piece] |= (!is_attached || is_attached[piece]) &&
                        fw_box_distance2(&head, surface->positions[n]) <= fw_distance2(head.min, head.max);
    }
    return flags;
}

static const bool *attached_nodes(fw_context *ctx, fw_arena *arena, const fw_pieces *pieces, const bool *is_attached,
                                  fw_piece_kind kind) {
    bool *flags = fw_nodes_of_kind(ctx, arena, pieces, kind);
    for (size_t n = 0; flags && n < pieces->skin->node_count; n++)
        flags[n] = flags[n] && is_attached[pieces->piece_of_node[n]];
    return flags;
}

fw_attachments *fw_attach_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                                 const bool *is_attached) {
    FW_SCOPED_ARENA(scratch);
    is_attached = pieces_within_reach(ctx, &scratch, surface, pieces, is_attached);
    if (!is_attached)
        return NULL;
    fw_attachments *self = FW_NEW(ctx, arena, fw_attachments, 1);
    const bool *is_covering = attached_nodes(ctx, &scratch, pieces, is_attached, FW_PIECE_COVERING);
    const bool *is_solid = attached_nodes(ctx, &scratch, pieces, is_attached, FW_PIECE_SOLID);
    if (!self || !is_covering || !is_solid)
        return NULL;
    self->coverings = fw_bind(ctx, arena, surface, pieces->skin,
                              &(fw_binding_options){.is_bound = is_covering, .growth_size = INFINITY});
    self->solids = self->coverings ? fw_skeleton_build(ctx, arena, surface, pieces, is_solid) : NULL;
    return self->solids ? self : NULL;
}

void fw_move_attachments(const fw_attachments *attachments, fw_vec3 *motions) {
    fw_skeleton_move(attachments->solids, motions);
    fw_binding_follow(attachments->coverings, motions, motions);
}
