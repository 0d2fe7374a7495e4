#include "facewarp/blend.h"

#include "deform/blend.h"
#include "library/arguments.h"
#include "library/handles.h"
#include "mesh/motion.h"

#define MAX_EXPRESSIONS ((size_t)1000)

static const char *const COMBINE_CHOICES[] = {[FW_COMBINE_AVERAGE] = "average", [FW_COMBINE_ADD] = "add", NULL};

static bool check_expression(fw_context *ctx, const fw_expression *expression, size_t count) {
    if (!expression->positions && !expression->shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "positions and shape are both NULL");
    return (!expression->positions || fw_argument_points(ctx, expression->positions, count, "positions")) &&
           (!expression->neutral || fw_argument_points(ctx, expression->neutral, count, "neutral")) &&
           fw_argument_scaling(ctx, expression->strength, expression->weights, count);
}

static bool find_motion(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const void *given, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    size_t count = mesh->vertex_count;
    fw_expression self = fw_expression_defaults();
    if (!fw_argument_options(ctx, given, &self, sizeof self) || !check_expression(ctx, &self, count))
        return false;
    const fw_shape *shape = self.shape ? fw_mesh_find_shape(ctx, mesh, self.shape) : &(fw_shape){0};
    fw_vec3 *deltas = shape ? FW_NEW_UNSET(ctx, &scratch, fw_vec3, count) : NULL;
    if (!deltas)
        return false;
    const fw_vec3 *posed = self.positions ? (const fw_vec3 *)self.positions : mesh->positions;
    const fw_vec3 *neutral = self.neutral ? (const fw_vec3 *)self.neutral : mesh->positions;
    memcpy(deltas, posed, count * sizeof *deltas);
    fw_shape_add_to(shape, deltas);
    for (size_t v = 0; v < count; v++)
        deltas[v] = fw_scale(fw_sub(deltas[v], neutral[v]), self.strength * (self.weights ? self.weights[v] : 1));
    return fw_shape_from_deltas(ctx, arena, NULL, deltas, count, motion);
}

bool fw_blend(fw_session *session, const fw_model *model, const fw_expression *expressions, size_t count,
              const fw_blend_options *options, double *positions) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    fw_blend_options chosen = fw_blend_defaults();
    int combine = FW_COMBINE_AVERAGE;
    if (!ctx || !fw_argument_given(ctx, model, "model") || !fw_argument_given(ctx, positions, "positions") ||
        !fw_argument_count(ctx, count, "expressions", MAX_EXPRESSIONS) ||
        !fw_argument_given(ctx, expressions, "expressions") ||
        !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_argument_choice(ctx, chosen.combine, "combine", COMBINE_CHOICES, &combine) ||
        !fw_argument_number(ctx, chosen.fade, "fade", 0, 1))
        return false;
    const fw_mesh *mesh = model->mesh;
    fw_shape *motions = FW_NEW(ctx, &scratch, fw_shape, count);
    if (!motions)
        return false;
    /* The array's stride is the size that the host program was built with. */
    for (size_t i = 0; i < count; i++)
        if (!find_motion(ctx, &scratch, mesh, (const char *)expressions + i * expressions->size, &motions[i]))
            return fw_fail_within(ctx, "expressions[%zu]", i);
    fw_vec3 *moved = (fw_vec3 *)positions;
    return fw_blend_sources(ctx, motions, count, (fw_combine)combine, chosen.fade, mesh->vertex_count, moved) &&
           fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, moved);
}
