#include "mesh/scaled.h"

static fw_vec3 *scale_points(fw_context *ctx, fw_arena *arena, const fw_vec3 *points, size_t count, double factor) {
    fw_vec3 *scaled = FW_NEW_UNSET(ctx, arena, fw_vec3, count);
    for (size_t i = 0; scaled && i < count; i++) {
        scaled[i] = fw_scale(points[i], factor);
        if (!fw_is_in_range(scaled[i])) {
            fw_set_error(ctx, FW_ERROR_INVALID_FIELD, "units take a coordinate beyond 1e30");
            return NULL;
        }
    }
    return scaled;
}

/* Scales what a mesh has besides its positions and shapes. */
static bool scale_joints_and_grid(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, double factor,
                                  fw_mesh *scaled) {
    scaled->joints = mesh->joints ? FW_NEW(ctx, arena, fw_joint, mesh->joint_count) : NULL;
    for (size_t j = 0; scaled->joints && j < mesh->joint_count; j++) {
        fw_affine *rest = &scaled->joints[j].rest;
        scaled->joints[j] = mesh->joints[j];
        rest->shift = fw_scale(rest->shift, factor);
        for (size_t k = 0; k < 3; k++)
            rest->linear.rows[k] = fw_scale(rest->linear.rows[k], factor);
    }
    scaled->grid_steps = mesh->grid_steps ? FW_NEW_UNSET(ctx, arena, float, mesh->vertex_count) : NULL;
    for (size_t v = 0; scaled->grid_steps && v < mesh->vertex_count; v++)
        scaled->grid_steps[v] = (float)(factor * mesh->grid_steps[v]);
    return (scaled->joints || !mesh->joints) && (scaled->grid_steps || !mesh->grid_steps);
}

const fw_mesh *fw_mesh_scaled(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, double factor) {
    fw_mesh *scaled = FW_NEW(ctx, arena, fw_mesh, 1);
    fw_shape *shapes = FW_NEW(ctx, arena, fw_shape, mesh->shape_count);
    fw_vec3 *positions = scale_points(ctx, arena, mesh->positions, mesh->vertex_count, factor);
    if (!scaled || !shapes || !positions)
        return NULL;
    for (size_t s = 0; s < mesh->shape_count; s++) {
        shapes[s] = mesh->shapes[s];
        shapes[s].deltas = scale_points(ctx, arena, shapes[s].deltas, shapes[s].count, factor);
        if (!shapes[s].deltas)
            return NULL;
    }

    *scaled = *mesh;
    scaled->positions = positions;
    scaled->bounds = fw_box_around(positions, mesh->vertex_count);
    scaled->shapes = shapes;
    scaled->file = NULL;
    return scale_joints_and_grid(ctx, arena, mesh, factor, scaled) ? scaled : NULL;
}
