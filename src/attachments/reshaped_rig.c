#include "attachments/reshaped_rig.h"

#include "anatomy/analysis.h"
#include "attachments/binding.h"
#include "attachments/blink.h"
#include "mesh/coarse.h"
#include "mesh/follow_shapes.h"

/* A blink that closes as it did to within this share of the eye is left as its artist made it. */
#define CLOSURE_TOLERANCE 0.003

typedef struct reshaping {
    const fw_anatomy *before, *after; /* of the same nodes */
    const fw_blink *blinks[2];
    const fw_binding *lashes;
    fw_vec3 *deltas; /* one a vertex */
} reshaping;

/* The same nodes, pieces and rims in their new places, in a frame that has gone with the upper face. */
static const fw_anatomy *move_anatomy(fw_context *ctx, fw_arena *arena, const fw_anatomy *before,
                                      const fw_vec3 *moved) {
    fw_anatomy *after = FW_NEW_UNSET(ctx, arena, fw_anatomy, 1);
    fw_pieces *pieces = FW_NEW_UNSET(ctx, arena, fw_pieces, 1);
    fw_vec3 *centres = FW_NEW(ctx, arena, fw_vec3, before->pieces->count);
    fw_vec3 *positions = fw_surface_to_nodes(ctx, arena, before->surface, moved);
    const bool *is_skin = fw_nodes_of_kind(ctx, arena, before->pieces, FW_PIECE_SKIN);
    if (!after || !pieces || !centres || !positions || !is_skin)
        return NULL;
    *after = *before;
    *pieces = *before->pieces;
    after->pieces = pieces;
    after->surface = fw_surface_select(ctx, arena, before->surface, NULL, positions);
    pieces->skin = after->surface ? fw_surface_select(ctx, arena, before->surface, is_skin, positions) : NULL;
    pieces->centres = centres;
    for (size_t n = 0; n < before->surface->node_count; n++)
        centres[pieces->piece_of_node[n]] = fw_add_scaled(centres[pieces->piece_of_node[n]], positions[n],
                                                          1 / (double)fw_piece_size(pieces, pieces->piece_of_node[n]));

    fw_vec3 from[FW_BONE_SAMPLES];
    fw_vec3 to[FW_BONE_SAMPLES];
    for (size_t i = 0; i < before->upper_face.count; i++) {
        from[i] = before->surface->positions[before->upper_face.nodes[i]];
        to[i] = positions[before->upper_face.nodes[i]];
    }
    fw_pose pose = fw_procrustes(from, to, NULL, before->upper_face.count, true);
    const fw_face_frame *frame = &before->face.frame;
    after->size = pose.scale * frame->span;
    after->face.frame = (fw_face_frame){fw_pose_point(&pose, frame->origin), fw_mat3_apply(&pose.rotation, frame->left),
                                        fw_mat3_apply(&pose.rotation, frame->up),
                                        fw_mat3_apply(&pose.rotation, frame->forward), after->size};
    return pieces->skin ? after : NULL;
}

static const fw_vec3 *motions_of(fw_context *ctx, fw_arena *arena, const reshaping *self, const fw_shape *shape) {
    memset(self->deltas, 0, self->before->surface->vertex_count * sizeof *self->deltas);
    fw_shape_add_to(shape, self->deltas);
    return fw_surface_to_nodes(ctx, arena, self->before->surface, self->deltas);
}

static bool closes_alike(const fw_closure *a, const fw_closure *b) {
    for (size_t i = 0; i < FW_RIM_POINTS; i++)
        if (fabs(a->columns[i] - b->columns[i]) > CLOSURE_TOLERANCE)
            return false;
    return true;
}

static bool mend_blink(fw_context *ctx, fw_arena *arena, const reshaping *self, const fw_shape *old, fw_shape *shape) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->after->surface;
    const fw_vec3 *old_motions = motions_of(ctx, &scratch, self, old);
    const fw_vec3 *followed = motions_of(ctx, &scratch, self, shape);
    fw_vec3 *motions = FW_NEW_UNSET(ctx, &scratch, fw_vec3, surface->node_count);
    if (!old_motions || !followed || !motions)
        return false;
    memcpy(motions, followed, surface->node_count * sizeof *motions);
    bool is_mended = false;
    for (size_t side = 0; side < 2; side++) {
        fw_closure wanted = fw_measure_closure(self->before, side, old_motions);
        fw_closure found = fw_measure_closure(self->after, side, followed);
        if (wanted.overall < FW_BLINK_CLOSURE || closes_alike(&wanted, &found))
            continue;
        is_mended = true;
        if (!fw_close_eye(ctx, self->blinks[side], &wanted, 1, motions))
            return false;
    }
    if (!is_mended)
        return true;

    /* The lashes go along, and the artist's own deltas stay under the correction. */
    for (size_t n = 0; n < surface->node_count; n++)
        motions[n] = fw_sub(motions[n], followed[n]);
    fw_binding_follow(self->lashes, motions, motions);
    if (!fw_surface_to_vertices(ctx, surface, motions, self->deltas))
        return false;
    fw_shape_add_to(shape, self->deltas);
    return fw_shape_from_deltas(ctx, arena, shape->name, self->deltas, surface->vertex_count, shape);
}

fw_shape *fw_reshape_rig(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved) {
    FW_SCOPED_ARENA(scratch);
    fw_shape *shapes = fw_follow_shapes(ctx, arena, mesh, moved);
    if (!shapes || mesh->shape_count == 0)
        return shapes;
    const fw_surface *surface = fw_coarse_surface(ctx, &scratch, mesh, NULL, 0);
    if (!surface || surface->triangle_count == 0)
        return surface ? shapes : NULL;
    reshaping self = {.before = fw_find_anatomy(ctx, &scratch, surface, NULL, 0)};
    if (!self.before || !fw_has_face(self.before) || self.before->upper_face.count == 0)
        return self.before ? shapes : NULL;

    self.after = move_anatomy(ctx, &scratch, self.before, moved);
    if (self.after && !(self.after->size > 0))
        return shapes;
    self.deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, mesh->vertex_count);
    const bool *is_covering = fw_nodes_of_kind(ctx, &scratch, self.before->pieces, FW_PIECE_COVERING);
    if (!self.after || !self.deltas || !is_covering)
        return NULL;
    self.lashes = fw_bind(ctx, &scratch, self.after->surface, self.after->pieces->skin,
                          &(fw_binding_options){.is_bound = is_covering, .growth_size = INFINITY});
    if (!self.lashes)
        return NULL;
    for (size_t side = 0; side < 2; side++)
        if (self.before->eyes[side].is_found && !(self.blinks[side] = fw_rig_blink(ctx, &scratch, self.after, side)))
            return NULL;
    for (size_t s = 0; s < mesh->shape_count; s++)
        if (!mend_blink(ctx, arena, &self, &mesh->shapes[s], &shapes[s]) || !fw_check_running(ctx))
            return NULL;
    return shapes;
}
