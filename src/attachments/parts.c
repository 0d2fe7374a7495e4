#include "attachments/parts.h"

#include "anatomy/analysis.h"
#include "attachments/binding.h"
#include "attachments/mouth_rig.h"

struct fw_ruled_parts {
    const fw_mesh *mesh;
    const fw_group_rule *rules;
    size_t count;
    fw_lists vertices;         /* of each rule */
    const fw_anatomy *anatomy; /* NULL if no rule needs it */
    const fw_binding *binding; /* of the groups that follow the skin */
};

static bool list_vertices(fw_context *ctx, fw_arena *arena, fw_ruled_parts *self) {
    FW_SCOPED_ARENA(scratch);
    size_t count = self->mesh->vertex_count;
    uint32_t *owners = fw_arena_unset_indices(ctx, &scratch, count);
    bool *is_member = FW_NEW(ctx, &scratch, bool, count);
    if (!owners || !is_member)
        return false;
    for (uint32_t r = 0; r < self->count; r++) {
        if (!fw_mesh_mark_group(ctx, self->mesh, self->rules[r].group, is_member) || !fw_check_running(ctx))
            return false;
        for (size_t v = 0; v < count; v++) {
            owners[v] = is_member[v] ? r : owners[v];
            is_member[v] = false;
        }
    }
    return fw_lists_by_key(ctx, arena, owners, count, self->count, &self->vertices);
}

static bool bind_to_skin(fw_context *ctx, fw_arena *arena, fw_ruled_parts *self) {
    FW_SCOPED_ARENA(scratch);
    const fw_surface *surface = self->anatomy->surface;
    const fw_pieces *pieces = self->anatomy->pieces;
    bool *follows = FW_NEW(ctx, &scratch, bool, pieces->count);
    bool *is_bound = FW_NEW_UNSET(ctx, &scratch, bool, surface->node_count);
    if (!follows || !is_bound)
        return false;
    for (size_t r = 0; r < self->count; r++)
        for (size_t i = self->vertices.starts[r];
             self->rules[r].rule == FW_PART_SKIN && i < self->vertices.starts[r + 1]; i++)
            follows[pieces->piece_of_node[surface->node_of_vertex[self->vertices.items[i]]]] = true;
    for (size_t n = 0; n < surface->node_count; n++)
        is_bound[n] = follows[pieces->piece_of_node[n]] && fw_kind_of_node(pieces, n) != FW_PIECE_SKIN;
    self->binding = fw_bind(ctx, arena, surface, pieces->skin,
                            &(fw_binding_options){.is_bound = is_bound, .growth_size = INFINITY});
    return self->binding;
}

fw_ruled_parts *fw_prepare_parts(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_group_rule *rules,
                                 size_t count) {
    fw_ruled_parts *self = FW_NEW(ctx, arena, fw_ruled_parts, 1);
    if (!self)
        return NULL;
    *self = (fw_ruled_parts){.mesh = mesh, .rules = rules, .count = count};
    if (!list_vertices(ctx, arena, self))
        return NULL;
    const fw_group_rule *on_jaw = NULL;
    bool needs_skin = false;
    for (const fw_group_rule *each = rules; each < rules + count; each++) {
        on_jaw = each->rule == FW_PART_UPPER_JAW || each->rule == FW_PART_LOWER_JAW ? each : on_jaw;
        needs_skin |= each->rule == FW_PART_SKIN;
    }
    if (!on_jaw && !needs_skin)
        return self;

    const fw_surface *surface = fw_surface_build(ctx, arena, mesh);
    if (surface && surface->triangle_count == 0)
        fw_set_error(ctx, FW_ERROR_UNSOLVABLE, "the mesh has no faces with an area, so no part can follow its skin");
    self->anatomy = surface && surface->triangle_count > 0 ? fw_find_anatomy(ctx, arena, surface, NULL, 0) : NULL;
    if (self->anatomy && on_jaw && !fw_has_face(self->anatomy)) {
        fw_set_error(
            ctx, FW_ERROR_UNSOLVABLE,
            "a group is to go with the %s jaw, but the mesh has no eyes to find its jaws by; use rigid or still",
            on_jaw->rule == FW_PART_UPPER_JAW ? "upper" : "lower");
        return NULL;
    }
    return self->anatomy && bind_to_skin(ctx, arena, self) ? self : NULL;
}

static bool fit_pose(fw_context *ctx, const fw_ruled_parts *self, size_t rule, const fw_vec3 *motions, fw_pose *pose) {
    FW_SCOPED_ARENA(scratch);
    const uint32_t *vertices = self->vertices.items + self->vertices.starts[rule];
    size_t count = self->vertices.starts[rule + 1] - self->vertices.starts[rule];
    fw_vec3 *from = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    fw_vec3 *to = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!from || !to)
        return false;
    bool moves = false;
    for (size_t i = 0; i < count; i++) {
        from[i] = self->mesh->positions[vertices[i]];
        to[i] = fw_add(from[i], motions[vertices[i]]);
        moves |= !fw_is_zero(motions[vertices[i]]);
    }
    if (moves)
        *pose = fw_procrustes(from, to, NULL, count, false);
    return true;
}

bool fw_move_parts(fw_context *ctx, const fw_ruled_parts *parts, fw_vec3 *motions) {
    FW_SCOPED_ARENA(scratch);
    const fw_anatomy *anatomy = parts->anatomy;
    fw_mouth_pose mouth = {0};
    fw_vec3 *of_nodes = NULL;
    if (anatomy) {
        of_nodes = fw_surface_to_nodes(ctx, &scratch, anatomy->surface, motions);
        if (!of_nodes)
            return false;
        mouth = fw_has_face(anatomy) ? fw_mouth_pose_of_skin(anatomy, of_nodes) : mouth;
        fw_binding_follow(parts->binding, of_nodes, of_nodes);
    }

    for (size_t r = 0; r < parts->count; r++) {
        fw_part_rule rule = parts->rules[r].rule;
        fw_pose pose = {.rotation = fw_mat3_identity(), .scale = 1};
        if (rule == FW_PART_UPPER_JAW || rule == FW_PART_LOWER_JAW)
            pose = mouth.jaws[rule == FW_PART_LOWER_JAW];
        if (rule == FW_PART_RIGID && !fit_pose(ctx, parts, r, motions, &pose))
            return false;
        for (size_t i = parts->vertices.starts[r]; i < parts->vertices.starts[r + 1]; i++) {
            uint32_t v = parts->vertices.items[i];
            motions[v] = rule == FW_PART_SKIN && anatomy ? of_nodes[anatomy->surface->node_of_vertex[v]]
                                                         : fw_pose_motion(&pose, parts->mesh->positions[v]);
        }
    }
    return true;
}
