#include "ops/refit.h"

#include "base/classes.h"
#include "base/tasks.h"
#include "ops/checks.h"
#include "ops/cost.h"
#include "refit/refit.h"

/* A smooth solve leaves a trace of a blink on a beard. Motions below this share of a shape's longest on the body are
 * dropped, so that shapes stay sparse and meshes that do not move get none. */
#define NEGLIGIBLE_SHARE 1e-4

const fw_field FW_REFIT_FIELDS[] = {
    {FW_FIELD(fw_refit_request, mesh, MESH), .is_required = true, .example = "beard.obj",
     .help = "What is carried. It sits on or near `before`."},
    {FW_FIELD(fw_refit_request, before, MESH), .is_required = true, .example = "head.obj",
     .help = "The head or body as it was. It needs faces."},
    {FW_FIELD(fw_refit_request, after, MESH), .example = "jaw_open.obj",
     .help = "Its new shape, in the same topology. Without it, each morph target of `before` becomes one of `mesh`."},
    {FW_FIELD(fw_refit_request, shapes, SHAPES), .on = "before", .example = "smile.obj",
     .help = "In place of `after` and of all the morph targets: expressions of `before`, as `transfer` takes them."},
    {FW_FIELD(fw_refit_request, rigid, NAMES), .high = 1000, .example = "'[\"teeth_upper\", \"teeth_lower\"]'",
     .help = "Groups of `mesh` that keep their shape. Those that share a vertex or a seam move as one."},
    {FW_GROUP(fw_refit_request, output, FW_MOTION_OUTPUT_FIELDS)},
    {"format", .formats = FW_RESULT_MESH_OR_SHAPES, .schema = "RefitFormat",
     .help = "The result's format. By default it is that of the mesh, or `glb` if that cannot hold new shapes. `zip` "
             "gives OBJs: `neutral.obj`, and one for each new shape."},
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

static bool move_once(fw_op *op, const fw_refit_request *request, const fw_refit *binding, fw_edit *edit) {
    const fw_mesh *mesh = request->mesh->mesh;
    bool is_zip = request->output.format.container == FW_CONTAINER_ZIP;
    const char *name = is_zip && !request->output.as_shape ? "after" : request->output.as_shape;
    fw_vec3 *motions = FW_NEW_UNSET(op->ctx, op->arena, fw_vec3, mesh->vertex_count);
    return motions && fw_refit_apply(op->ctx, binding, request->after->mesh->positions, motions) &&
           fw_edit_from_motions(op, mesh, motions, name, edit);
}

/* Each array has one item an expression. */
typedef struct carrying {
    const fw_refit_request *request;
    const fw_refit *binding;
    const fw_expression *expressions;
    fw_arena *arenas;
    fw_shape *shapes;
} carrying;

static bool carry_shape(fw_context *ctx, void *argument, size_t index) {
    FW_SCOPED_ARENA(scratch);
    const carrying *self = argument;
    const fw_mesh *body = self->request->before->mesh;
    size_t count = self->request->mesh->mesh->vertex_count;
    const char *name = fw_arena_copy(ctx, &self->arenas[index], fw_bytes_of(self->expressions[index].name));
    fw_vec3 *given = FW_NEW_UNSET(ctx, &scratch, fw_vec3, body->vertex_count);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!name || !given || !deltas)
        return false;
    fw_expression_deltas(&self->expressions[index], body, given);
    if (!fw_refit_follow(ctx, self->binding, given, deltas))
        return false;

    double longest2 = 0;
    for (size_t v = 0; v < body->vertex_count; v++)
        longest2 = fw_max(longest2, fw_length2(given[v]));
    for (size_t v = 0; v < count; v++)
        if (fw_length2(deltas[v]) < NEGLIGIBLE_SHARE * NEGLIGIBLE_SHARE * longest2)
            deltas[v] = (fw_vec3){0};
    return fw_shape_from_deltas(ctx, &self->arenas[index], name, deltas, count, &self->shapes[index]);
}

static bool carry_shapes(fw_op *op, const fw_refit_request *request, const fw_refit *binding,
                         const fw_expression_list *list, fw_edit *edit) {
    carrying self = {request, binding, list->items, fw_op_new_arenas(op->ctx, op->arena, list->count),
                     FW_NEW(op->ctx, op->arena, fw_shape, list->count)};
    *edit = (fw_edit){.mesh = request->mesh->mesh, .shapes = self.shapes, .shape_count = list->count};
    return self.arenas && self.shapes && fw_run_tasks(op->ctx, list->count, carry_shape, &self);
}

static bool check_after(fw_context *ctx, const fw_refit_request *request) {
    if (request->shapes.count > 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "after and shapes are both given; leave one of them out");
    return fw_check_topology(ctx, request->after, request->before);
}

static bool list_expressions(fw_context *ctx, fw_arena *arena, const fw_refit_request *request,
                             fw_expression_list *list) {
    *list = request->shapes;
    if (list->count == 0 && !fw_own_expressions(ctx, arena, request->before, list))
        return false;
    if (list->count == 0 || request->output.as_shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "after is missing, and %s",
                       request->output.as_shape ? "as_shape needs it"
                                                : "before has no morph targets to stand in for it");
    return fw_check_holds_shapes(ctx, &request->output, "refit without after") &&
           fw_check_expressions(ctx, list, request->before) &&
           fw_check_delta_count(ctx, list->count, request->mesh->mesh);
}

bool fw_op_refit(fw_op *op, const fw_refit_request *request, fw_edit *edit) {
    FW_SCOPED_ARENA(scratch);
    fw_expression_list list = {0};
    bool is_sound =
        request->after ? check_after(op->ctx, request) : list_expressions(op->ctx, &scratch, request, &list);
    is_sound =
        is_sound && fw_expect_refit(op->ctx, request->mesh->mesh, request->before->mesh, list.count, &request->output);
    const fw_refit *binding = is_sound ? find_binding(op, request) : NULL;
    if (!binding)
        return false;

    fw_op_stage(op, "refit");
    fw_note_number(&op->findings, "gap", fw_refit_gap(binding));
    return request->after ? move_once(op, request, binding, edit) : carry_shapes(op, request, binding, &list, edit);
}
