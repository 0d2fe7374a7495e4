#include "refit/refit.h"

#include "anatomy/analysis.h"
#include "anatomy/loose_pieces.h"
#include "attachments/binding.h"
#include "attachments/worn.h"
#include "refit/clearance.h"

/* In diagonals of the body: the largest piece that grows from it, as a lash does, instead of lying on it, and the gap
 * that suggests another pose or other units. */
#define GROWTH_SIZE 0.15
#define FAR_GAP 0.1
/* The first again, in eye spans, where the body has a face. */
#define GROWTH_SPANS 0.6

struct fw_refit {
    const fw_surface *loose, *body;
    fw_vec3 *before;           /* one a vertex of the body */
    const fw_anatomy *anatomy; /* of the body */
    bool *is_worn;             /* one a node of the mesh */
    const fw_binding *binding;
    const fw_covering *covering;
    size_t part_count;
    fw_lists parts; /* nodes */
    double gap;
};

/* Returns one flag a node. */
static const bool *list_parts(fw_context *ctx, fw_arena *arena, fw_refit *self, const uint32_t *parts) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *loose = self->loose;
    uint32_t *sets = fw_sets_create(ctx, &scratch, self->part_count);
    uint32_t *keys = fw_arena_unset_indices(ctx, &scratch, loose->node_count);
    bool *is_held = FW_NEW(ctx, arena, bool, loose->node_count);
    if (!sets || !keys || !is_held)
        return NULL;
    for (size_t v = 0; v < loose->vertex_count; v++) {
        uint32_t node = loose->node_of_vertex[v];
        if (parts[v] == FW_NONE)
            continue;
        if (is_held[node])
            fw_sets_join(sets, keys[node], parts[v]);
        keys[node] = parts[v];
        is_held[node] = true;
    }
    for (size_t n = 0; n < loose->node_count; n++)
        keys[n] = is_held[n] ? fw_sets_find(sets, keys[n]) : FW_NONE;
    return fw_lists_by_key(ctx, arena, keys, loose->node_count, self->part_count, &self->parts) ? is_held : NULL;
}

static bool mark_worn(fw_context *ctx, fw_arena *arena, fw_refit *self) {
    FW_SCOPED_ARENA(scratch);
    self->is_worn = FW_NEW(ctx, arena, bool, self->loose->node_count);
    if (!self->is_worn || !fw_has_face(self->anatomy))
        return self->is_worn;
    const fw_pieces *pieces = fw_split_into_pieces(ctx, &scratch, self->loose);
    for (size_t p = 0; pieces && p < pieces->count; p++) {
        bool is_worn = fw_is_worn(fw_judge_piece(self->anatomy, self->loose, pieces, p)) &&
                       !fw_covers_face(self->anatomy, self->loose, pieces, p);
        for (size_t i = 0; i < fw_piece_size(pieces, p); i++)
            self->is_worn[fw_piece_nodes(pieces, p)[i]] = is_worn;
        if (!fw_check_running(ctx))
            return false;
    }
    return pieces;
}

fw_refit *fw_refit_bind(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_mesh *body,
                        const uint32_t *parts, size_t part_count) {
    fw_refit *self = FW_NEW(ctx, arena, fw_refit, 1);
    if (!self)
        return NULL;
    self->part_count = parts ? part_count : 0;
    self->before = FW_NEW_UNSET(ctx, arena, fw_vec3, body->vertex_count);
    self->body = self->before ? fw_surface_build(ctx, arena, body) : NULL;
    self->loose = self->body ? fw_surface_build(ctx, arena, mesh) : NULL;
    if (!self->loose)
        return NULL;
    if (self->body->triangle_count == 0) {
        fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "before has no faces with an area, so mesh has no surface to follow");
        return NULL;
    }
    memcpy(self->before, body->positions, body->vertex_count * sizeof *self->before);
    double size = fw_box_diagonal(body->bounds);
    self->anatomy = fw_find_anatomy(ctx, arena, self->body, NULL, 0);
    if (!self->anatomy || !mark_worn(ctx, arena, self))
        return NULL;
    fw_binding_options options = {.growth_size = fw_has_face(self->anatomy) ? GROWTH_SPANS * self->anatomy->size
                                                                            : GROWTH_SIZE * size,
                                  .scales = true};
    options.is_held = parts ? list_parts(ctx, arena, self, parts) : NULL;
    self->binding = !parts || options.is_held ? fw_bind(ctx, arena, self->loose, self->body, &options) : NULL;
    self->covering = self->binding
                         ? fw_find_covering(ctx, arena, self->loose, self->body, self->binding, options.growth_size)
                         : NULL;
    if (!self->covering)
        return NULL;
    self->gap = fw_binding_gap(self->binding);
    if (self->gap > FAR_GAP * size)
        fw_warn(ctx, "far_mesh",
                "mesh is nowhere nearer to before than %.3g, and before is %.3g across; check that they share their "
                "pose and units",
                self->gap, size);
    return self;
}

/* Gives each rigid part the pose that is nearest to its soft motion, and lets what is sewn to it go along. */
static bool stiffen(fw_context *ctx, const fw_refit *self, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *loose = self->loose;
    fw_vec3 *corrections = FW_NEW(ctx, &scratch, fw_vec3, loose->node_count);
    fw_vec3 *from = FW_NEW_UNSET(ctx, &scratch, fw_vec3, self->parts.starts[self->part_count]);
    fw_vec3 *to = FW_NEW_UNSET(ctx, &scratch, fw_vec3, self->parts.starts[self->part_count]);
    if (!corrections || !from || !to)
        return false;
    for (size_t part = 0; part < self->part_count; part++) {
        const uint32_t *nodes = self->parts.items + self->parts.starts[part];
        size_t count = self->parts.starts[part + 1] - self->parts.starts[part];
        bool moves = false;
        for (size_t i = 0; i < count; i++) {
            from[i] = loose->positions[nodes[i]];
            to[i] = fw_add(from[i], motions[nodes[i]]);
            moves = moves || !fw_is_zero(motions[nodes[i]]);
        }
        fw_pose pose = fw_procrustes(from, to, NULL, count, false);
        for (size_t i = 0; moves && i < count; i++)
            corrections[nodes[i]] = fw_sub(fw_pose_motion(&pose, from[i]), motions[nodes[i]]);
    }
    fw_binding_spread(self->binding, corrections);
    for (size_t n = 0; n < loose->node_count; n++)
        motions[n] = fw_add(motions[n], corrections[n]);
    return true;
}

bool fw_refit_follow(fw_context *ctx, const fw_refit *refit, const fw_vec3 *body_motions, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_vec3 *of_body = fw_surface_to_nodes(ctx, &scratch, refit->body, body_motions);
    fw_vec3 *of_nodes = FW_NEW(ctx, &scratch, fw_vec3, refit->loose->node_count);
    if (!of_body || !of_nodes)
        return false;
    fw_binding_follow(refit->binding, of_body, of_nodes);
    double reshaping = fw_reshaping(refit->anatomy, of_body);
    for (size_t n = 0; reshaping < 1 && n < refit->loose->node_count; n++)
        of_nodes[n] = fw_scale(of_nodes[n], refit->is_worn[n] ? reshaping : 1);
    return fw_keep_clear(ctx, refit->covering, of_body, of_nodes) &&
           (refit->part_count == 0 || stiffen(ctx, refit, of_nodes)) &&
           fw_surface_to_vertices(ctx, refit->loose, of_nodes, motions);
}

bool fw_refit_apply(fw_context *ctx, const fw_refit *refit, const fw_vec3 *after, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *of_body = FW_NEW_UNSET(ctx, &scratch, fw_vec3, refit->body->vertex_count);
    for (size_t v = 0; of_body && v < refit->body->vertex_count; v++)
        of_body[v] = fw_sub(after[v], refit->before[v]);
    return of_body && fw_refit_follow(ctx, refit, of_body, motions);
}

double fw_refit_gap(const fw_refit *refit) {
    return refit->gap;
}
