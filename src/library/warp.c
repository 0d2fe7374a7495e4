#include "facewarp/warp.h"

#include "deform/rbf.h"
#include "library/arguments.h"
#include "library/handles.h"

/* A lone landmark's reach, as a share of the mesh's diagonal. */
#define LONE_RADIUS 0.1

struct fw_warp {
    fw_arena arena;
    fw_model *model;
    const fw_rbf *rbf;
};

static bool choose_settings(fw_context *ctx, const fw_warp_options *given, fw_rbf_settings *settings) {
    fw_warp_options options = fw_warp_defaults();
    int kernel = FW_KERNEL_AUTO;
    int polynomial = -1;
    if (!fw_argument_options(ctx, given, &options, sizeof options) ||
        !fw_argument_choice(ctx, options.kernel, "kernel", FW_KERNEL_NAMES, &kernel) ||
        !fw_argument_choice(ctx, options.polynomial, "polynomial", FW_POLYNOMIAL_NAMES, &polynomial) ||
        (options.c != 0 && !fw_argument_number(ctx, options.c, "c", 1 / FW_MAX_COORDINATE, FW_MAX_COORDINATE)) ||
        !fw_argument_number(ctx, options.smoothing, "smoothing", 0, FW_MAX_COORDINATE) ||
        !fw_argument_number(ctx, (double)options.layers, "layers", 0, FW_MAX_LAYERS))
        return false;
    *settings = (fw_rbf_settings){
        .kernel = kernel == FW_KERNEL_AUTO && options.layers > 0 ? FW_KERNEL_LAYERED : (fw_kernel)kernel,
        .polynomial = (fw_polynomial)(FW_POLYNOMIAL_NONE + polynomial),
        .c = options.c,
        .layers = options.layers,
        .smoothing = options.smoothing,
    };
    return true;
}

static fw_warp *factorize(fw_context *ctx, const fw_model *model, const fw_vec3 *landmarks, size_t count,
                          const fw_warp_options *options) {
    FW_SCOPED_ARENA(arena);
    fw_rbf_settings settings;
    if (!choose_settings(ctx, options, &settings))
        return NULL;
    const fw_rbf *rbf = fw_rbf_factorize(ctx, &arena, landmarks, count, &settings,
                                         LONE_RADIUS * fw_box_diagonal(model->mesh->bounds), FW_VECTOR_AUTO);
    fw_warp *warp = rbf ? FW_NEW(ctx, &arena, fw_warp, 1) : NULL;
    if (!warp)
        return NULL;
    const char *kernel = FW_KERNEL_NAMES[rbf->settings.kernel];
    if (settings.c > 0 && rbf->settings.c == 0)
        fw_warn(ctx, "unused_field", "the %s kernel does not use c", kernel);
    if (settings.layers > 0 && rbf->settings.layers == 0)
        fw_warn(ctx, "unused_field", "the %s kernel does not use layers", kernel);
    *warp = (fw_warp){fw_take_arena(&arena), fw_model_retain(model), rbf};
    return warp;
}

static bool check_model_and_count(fw_context *ctx, const fw_model *model, size_t count) {
    return ctx && fw_argument_given(ctx, model, "model") &&
           fw_argument_count(ctx, count, "landmarks", ctx->limits.landmarks);
}

fw_warp *fw_warp_at_points(fw_session *session, const fw_model *model, const double *landmarks, size_t count,
                           const fw_warp_options *options) {
    fw_context *ctx = fw_session_begin(session);
    if (!check_model_and_count(ctx, model, count) || !fw_argument_points(ctx, landmarks, count, "landmarks"))
        return NULL;
    return factorize(ctx, model, (const fw_vec3 *)landmarks, count, options);
}

fw_warp *fw_warp_at_vertices(fw_session *session, const fw_model *model, const uint32_t *landmarks, size_t count,
                             const fw_warp_options *options) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    if (!check_model_and_count(ctx, model, count) ||
        !fw_argument_vertices(ctx, landmarks, count, "landmarks", model->mesh->vertex_count))
        return NULL;
    fw_vec3 *points = FW_NEW_UNSET(ctx, &scratch, fw_vec3, count);
    if (!points)
        return NULL;
    for (size_t i = 0; i < count; i++)
        points[i] = model->mesh->positions[landmarks[i]];
    return factorize(ctx, model, points, count, options);
}

void fw_warp_free(fw_warp *warp) {
    if (!warp)
        return;
    fw_model *model = warp->model;
    fw_release_own_arena(&warp->arena);
    fw_model_free(model);
}

bool fw_warp_apply(fw_session *session, const fw_warp *warp, const double *displacements,
                   const fw_warp_apply_options *options, double *positions) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    if (!ctx || !fw_argument_given(ctx, warp, "warp") || !fw_argument_given(ctx, positions, "positions"))
        return false;
    const fw_mesh *mesh = warp->model->mesh;
    fw_warp_apply_options chosen = fw_warp_apply_defaults();
    fw_vec3 *field = (fw_vec3 *)positions;
    fw_rbf_solution solution;
    if (!fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_argument_scaling(ctx, chosen.strength, chosen.weights, mesh->vertex_count) ||
        !fw_argument_points(ctx, displacements, warp->rbf->landmark_count, "displacements") ||
        !fw_rbf_solve(ctx, &scratch, warp->rbf, (const fw_vec3 *)displacements, &solution) ||
        !fw_rbf_evaluate(ctx, warp->rbf, solution.weights, mesh->positions, mesh->vertex_count, field))
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        field[v] = fw_scale(field[v], chosen.strength * (chosen.weights ? chosen.weights[v] : 1));
    return fw_displace_points(ctx, mesh->positions, mesh->vertex_count, field);
}
