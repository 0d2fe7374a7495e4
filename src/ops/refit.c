#include "ops/refit.h"

#include "base/classes.h"
#include "ops/checks.h"
#include "refit/refit.h"

const fw_field FW_REFIT_FIELDS[] = {
    {FW_FIELD(fw_refit_request, mesh, MESH), .is_required = true, .example = "beard.obj",
     .help = "What is carried. It sits on or near `before`."},
    {FW_FIELD(fw_refit_request, before, MESH), .is_required = true, .example = "head.obj",
     .help = "The head or body as it was. It needs faces."},
    {FW_FIELD(fw_refit_request, after, MESH), .is_required = true, .example = "jaw_open.obj",
     .help = "Its new shape, in the same topology."},
    {FW_FIELD(fw_refit_request, rigid, NAMES), .high = 1000, .example = "'[\"teeth_upper\", \"teeth_lower\"]'",
     .help = "Groups of `mesh` that keep their shape. Those that share a vertex or a seam move as one."},
    {FW_GROUP(fw_refit_request, output, FW_MOTION_OUTPUT_FIELDS)},
    {0},
};

/* For each vertex, its rigid part or FW_NONE. Groups that share a vertex can only keep their shapes together, so they
 * become one part. */
static const uint32_t *mark_parts(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_names *groups) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *sets = fw_sets_create(ctx, &scratch, groups->count);
    bool *is_member = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    uint32_t *parts = fw_arena_unset_indices(ctx, arena, mesh->vertex_count);
    if (!sets || !is_member || !parts)
        return NULL;

    for (uint32_t group = 0; group < groups->count; group++) {
        if (!fw_mesh_mark_group(ctx, mesh, groups->items[group], is_member)) {
            fw_prefix_error(ctx, "rigid[%u]", group);
            return NULL;
        }
        for (size_t v = 0; v < mesh->vertex_count; v++) {
            if (is_member[v] && parts[v] != FW_NONE)
                fw_sets_join(sets, parts[v], group);
            parts[v] = is_member[v] ? group : parts[v];
            is_member[v] = false;
        }
        if (!fw_check_running(ctx))
            return NULL;
    }

    for (size_t v = 0; v < mesh->vertex_count; v++)
        if (parts[v] != FW_NONE)
            parts[v] = fw_sets_find(sets, parts[v]);
    return parts;
}

typedef struct binding_plan {
    const fw_refit_request *request;
    const uint32_t *parts; /* NULL if nothing is rigid */
} binding_plan;

static const void *build_binding(fw_context *ctx, fw_arena *home, const void *argument) {
    const binding_plan *plan = argument;
    const fw_refit_request *request = plan->request;
    return fw_refit_bind(ctx, home, request->mesh->mesh, request->before->mesh, plan->parts, request->rigid.count);
}

static const fw_refit *find_binding(fw_op *op, const fw_refit_request *request) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = request->mesh->mesh;
    binding_plan plan = {.request = request};
    if (request->rigid.count > 0) {
        plan.parts = mark_parts(op->ctx, &scratch, mesh, &request->rigid);
        if (!plan.parts)
            return NULL;
    }

    const fw_digest meshes[2] = {fw_input_mesh_key(request->mesh), fw_input_mesh_key(request->before)};
    fw_hasher hasher = fw_hasher_start("refit");
    fw_hasher_add(&hasher, meshes, sizeof meshes);
    if (plan.parts)
        fw_hasher_add(&hasher, plan.parts, mesh->vertex_count * sizeof *plan.parts);
    fw_digest key = fw_hasher_finish(&hasher);
    return fw_op_solver(op, "bind", &key, build_binding, &plan);
}

bool fw_op_refit(fw_op *op, const fw_refit_request *request, fw_edit *edit) {
    const fw_mesh *mesh = request->mesh->mesh;
    const fw_refit *binding =
        fw_check_topology(op->ctx, request->after, request->before) ? find_binding(op, request) : NULL;
    if (!binding)
        return false;

    fw_op_stage(op, "refit");
    fw_vec3 *motions = FW_NEW_UNSET(op->ctx, op->arena, fw_vec3, mesh->vertex_count);
    if (!motions || !fw_refit_apply(op->ctx, binding, request->after->mesh->positions, motions))
        return false;
    fw_note_number(&op->findings, "gap", fw_refit_gap(binding));
    return fw_edit_from_motions(op, mesh, motions, request->output.as_shape, edit);
}
