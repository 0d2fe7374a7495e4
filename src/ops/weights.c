#include "ops/weights.h"

bool fw_weigh_groups(fw_context *ctx, const fw_mesh *mesh, const fw_names *groups, double *values) {
    FW_SCOPED_ARENA(scratch);
    bool *is_member = FW_NEW(ctx, &scratch, bool, mesh->vertex_count);
    if (!is_member)
        return false;
    for (size_t i = 0; i < groups->count; i++)
        if (!fw_mesh_mark_group(ctx, mesh, groups->items[i], is_member) || !fw_check_running(ctx))
            return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        values[v] = is_member[v];
    return true;
}

void fw_weigh_half(const fw_mesh *mesh, size_t axis, double sign, double width, double *values) {
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        double inside = sign * mesh->positions[v].axis[axis];
        values[v] = inside == 0 ? 0.5 : fw_smoothstep(0.5 + inside / width);
    }
}

static const void *build_surface(fw_context *ctx, fw_arena *home, const void *mesh) {
    return fw_surface_build(ctx, home, mesh);
}

typedef struct painted_mesh {
    const fw_surface *surface;
    const fw_mesh *mesh;
} painted_mesh;

static const void *build_growths(fw_context *ctx, fw_arena *home, const void *argument) {
    const painted_mesh *painted = argument;
    return fw_find_growths(ctx, home, painted->surface, painted->mesh);
}

bool fw_op_spray(fw_op *op, const fw_input_mesh *canvas, const fw_mesh *rest, const fw_stroke *strokes, size_t count,
                 double *values) {
    fw_digest key = fw_input_mesh_key(canvas);
    const fw_surface *surface = fw_op_derive(op, "surface", &key, build_surface, canvas->mesh);
    if (rest != canvas->mesh && rest->face_count > 0) {
        const fw_digest both[2] = {key, fw_mesh_digest(rest)};
        key = fw_digest_of((fw_bytes){(const char *)both, sizeof both});
    }
    painted_mesh painted = {surface, rest->face_count > 0 ? rest : canvas->mesh};
    const fw_growths *growths = surface ? fw_op_derive(op, "growths", &key, build_growths, &painted) : NULL;
    return growths && fw_spray(op->ctx, surface, growths, strokes, count, values);
}
