#include "blend/blend.h"

const char *const FW_COMBINE_NAMES[] = {[FW_COMBINE_AVERAGE] = "average", [FW_COMBINE_ADD] = "add", NULL};

bool fw_source_motion(fw_context *ctx, fw_arena *arena, const fw_vec3 *posed, const fw_vec3 *neutral, double strength,
                      const double *weights, size_t count, fw_shape *motion) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    for (size_t v = 0; deltas && v < count; v++)
        deltas[v] = fw_scale(fw_sub(posed[v], neutral[v]), strength * (weights ? weights[v] : 1));
    return deltas && fw_shape_from_deltas(ctx, arena, NULL, deltas, count, motion);
}

static bool divide_by_movers(fw_context *ctx, const fw_shape *sources, size_t source_count, double fade,
                             size_t vertex_count, fw_vec3 *displacements) {
    FW_SCOPED_ARENA(scratch);
    double *strongest = FW_NEW(ctx, &scratch, double, vertex_count);
    double *movers = FW_NEW(ctx, &scratch, double, vertex_count);
    if (!strongest || !movers)
        return false;
    for (const fw_shape *source = sources; source < sources + source_count; source++)
        for (size_t i = 0; i < source->count; i++)
            strongest[source->vertices[i]] = fw_max(strongest[source->vertices[i]], fw_length(source->deltas[i]));
    for (const fw_shape *source = sources; source < sources + source_count; source++) {
        for (size_t i = 0; i < source->count; i++) {
            double in_full = fade * strongest[source->vertices[i]];
            double length = fw_length(source->deltas[i]);
            movers[source->vertices[i]] += in_full > 0 ? fw_smoothstep(length / in_full) : length > 0;
        }
    }
    for (size_t v = 0; v < vertex_count; v++)
        if (movers[v] > 1)
            displacements[v] = fw_scale(displacements[v], 1 / movers[v]);
    return true;
}

bool fw_blend_sources(fw_context *ctx, const fw_shape *sources, size_t source_count, fw_combine combine, double fade,
                      size_t vertex_count, fw_vec3 *displacements) {
    memset(displacements, 0, vertex_count * sizeof *displacements);
    for (size_t j = 0; j < source_count; j++)
        fw_shape_add_to(&sources[j], displacements);
    return combine == FW_COMBINE_ADD || divide_by_movers(ctx, sources, source_count, fade, vertex_count, displacements);
}
