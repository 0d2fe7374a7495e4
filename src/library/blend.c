#include "facewarp/blend.h"

#include "blend/blend.h"
#include "library/arguments.h"
#include "library/handles.h"
#include "mesh/motion.h"

static bool check_source(fw_context *ctx, const fw_blend_source *source, size_t count) {
    if (!source->positions && !source->shape)
        return fw_fail(ctx, FW_ERROR_MISSING_FIELD, "positions and shape are both NULL");
    return (!source->positions || fw_argument_points(ctx, source->positions, count, "positions")) &&
           (!source->neutral || fw_argument_points(ctx, source->neutral, count, "neutral")) &&
           fw_argument_scaling(ctx, source->strength, source->weights, count);
}

static bool find_motion(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const void *given, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    size_t count = mesh->vertex_count;
    fw_blend_source self = fw_blend_source_defaults();
    if (!fw_argument_options(ctx, given, &self, sizeof self) || !check_source(ctx, &self, count))
        return false;
    const fw_shape *shape = self.shape ? fw_mesh_find_shape(ctx, mesh, self.shape) : &(fw_shape){0};
    fw_vec3 *posed = shape ? FW_NEW_UNSET(ctx, &scratch, fw_vec3, count) : NULL;
    if (!posed)
        return false;
    memcpy(posed, self.positions ? (const fw_vec3 *)self.positions : mesh->positions, count * sizeof *posed);
    fw_shape_add_to(shape, posed);
    const fw_vec3 *neutral = self.neutral ? (const fw_vec3 *)self.neutral : mesh->positions;
    return fw_source_motion(ctx, arena, posed, neutral, self.strength, self.weights, count, motion);
}

bool fw_blend(fw_session *session, const fw_model *model, const fw_blend_source *sources, size_t count,
              const fw_blend_options *options, double *positions) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    fw_blend_options chosen = fw_blend_defaults();
    int combine = FW_COMBINE_AVERAGE;
    if (!ctx || !fw_argument_given(ctx, model, "model") || !fw_argument_given(ctx, positions, "positions") ||
        !fw_argument_count(ctx, count, "sources", FW_MAX_SOURCES) || !fw_argument_given(ctx, sources, "sources") ||
        !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_argument_choice(ctx, chosen.combine, "combine", FW_COMBINE_NAMES, &combine) ||
        !fw_argument_number(ctx, chosen.fade, "fade", 0, 1))
        return false;
    const fw_mesh *mesh = model->mesh;
    fw_shape *motions = FW_NEW(ctx, &scratch, fw_shape, count);
    if (!motions)
        return false;
    /* The array's stride is the size that the host program was built with. */
    for (size_t i = 0; i < count; i++)
        if (!find_motion(ctx, &scratch, mesh, (const char *)sources + i * sources->size, &motions[i]))
            return fw_fail_within(ctx, "sources[%zu]", i);
    fw_vec3 *moved = (fw_vec3 *)positions;
    return fw_blend_sources(ctx, motions, count, (fw_combine)combine, chosen.fade, mesh->vertex_count, moved) &&
           fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, moved);
}
