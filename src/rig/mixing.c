#include "rig/mixing.h"

#include "rig/template_visemes.h"

bool fw_mix_shapes(fw_context *ctx, fw_arena *arena, const char *name, const fw_shape *const *parts,
                   const double *weights, size_t count, size_t vertex_count, fw_shape *mixed) {
    FW_SCOPED_ARENA(scratch);
    fw_vec3 *deltas = FW_NEW(ctx, &scratch, fw_vec3, vertex_count);
    for (size_t p = 0; deltas && p < count; p++)
        for (size_t i = 0; i < parts[p]->count; i++)
            deltas[parts[p]->vertices[i]] =
                fw_add_scaled(deltas[parts[p]->vertices[i]], parts[p]->deltas[i], weights[p]);
    return deltas && fw_shape_from_deltas(ctx, arena, name, deltas, vertex_count, mixed);
}

bool fw_mix_visemes(fw_context *ctx, fw_arena *arena, const fw_shape *shapes, size_t count, size_t vertex_count,
                    fw_shape *visemes) {
    for (size_t v = 0; v < FW_VISEME_COUNT; v++) {
        const fw_shape *parts[FW_VISEME_MAX_PARTS];
        double weights[FW_VISEME_MAX_PARTS];
        size_t part_count = 0;
        for (const fw_viseme_part *part = FW_VISEMES[v].parts; part->shape; part++) {
            size_t s = 0;
            while (s < count && strcmp(shapes[s].name, part->shape) != 0)
                s++;
            if (s < count) {
                parts[part_count] = &shapes[s];
                weights[part_count++] = part->weight;
            }
        }
        if (!fw_mix_shapes(ctx, arena, FW_VISEMES[v].name, parts, weights, part_count, vertex_count, &visemes[v]) ||
            !fw_check_running(ctx))
            return false;
    }
    return true;
}
