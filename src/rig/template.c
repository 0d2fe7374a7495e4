#include "rig/template.h"

#include "rig/template_data.h"

static uint32_t *widen_indices(fw_context *ctx, fw_arena *arena, const uint16_t *narrow, size_t count) {
    uint32_t *wide = FW_NEW_UNSET(ctx, arena, uint32_t, count);
    for (size_t i = 0; wide && i < count; i++)
        wide[i] = narrow[i];
    return wide;
}

static fw_vec3 *to_metres(fw_context *ctx, fw_arena *arena, const fw_template_steps *steps, size_t count) {
    fw_vec3 *vectors = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    for (size_t i = 0; vectors && i < count; i++)
        vectors[i] = fw_scale(fw_vec(steps[i].x, steps[i].y, steps[i].z), FW_TEMPLATE_DATA.metres_per_step);
    return vectors;
}

static fw_shape *load_shapes(fw_context *ctx, fw_arena *arena) {
    fw_shape *shapes = FW_NEW_UNSET(ctx, arena, fw_shape, FW_TEMPLATE_DATA.shape_count);
    for (size_t s = 0; shapes && s < FW_TEMPLATE_DATA.shape_count; s++) {
        const fw_template_shape *packed = &FW_TEMPLATE_DATA.shapes[s];
        shapes[s] = (fw_shape){
            .name = packed->name,
            .count = packed->count,
            .vertices = widen_indices(ctx, arena, packed->vertices, packed->count),
            .deltas = to_metres(ctx, arena, packed->deltas, packed->count),
        };
        if (!shapes[s].vertices || !shapes[s].deltas)
            return NULL;
    }
    return shapes;
}

bool fw_template_load(fw_context *ctx, fw_arena *arena, fw_template *out) {
    const fw_template_data *data = &FW_TEMPLATE_DATA;
    fw_mesh *mesh = FW_NEW(ctx, arena, fw_mesh, 1);
    if (!mesh)
        return false;

    size_t corner_count = data->face_starts[data->face_count];
    *mesh = (fw_mesh){
        .vertex_count = data->vertex_count,
        .face_count = data->face_count,
        .corner_count = corner_count,
        .group_count = data->group_count,
        .shape_count = data->shape_count,
        .positions = to_metres(ctx, arena, data->positions, data->vertex_count),
        .face_starts = widen_indices(ctx, arena, data->face_starts, data->face_count + 1),
        .corners = widen_indices(ctx, arena, data->corners, corner_count),
        .groups = FW_NEW_UNSET(ctx, arena, fw_group, data->group_count),
        .shapes = load_shapes(ctx, arena),
    };
    if (!mesh->positions || !mesh->face_starts || !mesh->corners || !mesh->groups || !mesh->shapes)
        return false;
    memcpy(mesh->groups, data->groups, data->group_count * sizeof *data->groups);
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);

    out->mesh = mesh;
    for (size_t i = 0; i < FW_TEMPLATE_LANDMARKS; i++)
        out->landmarks[i] = data->landmarks[i];
    return true;
}
