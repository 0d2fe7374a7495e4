#include "facewarp/warp.h"

#include "library/arguments.h"
#include "library/handles.h"
#include "mesh/motion.h"
#include "rbf/warp_plan.h"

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
        .kernel = (fw_kernel)kernel,
        .polynomial = (fw_polynomial)(FW_POLYNOMIAL_NONE + polynomial),
        .c = options.c,
        .layers = options.layers,
        .smoothing = options.smoothing,
    };
    fw_drop_unused_settings(ctx, settings);
    return true;
}

static fw_warp *factorize(fw_context *ctx, const fw_model *model, const fw_location *landmarks, size_t count,
                          const fw_warp_options *options) {
    FW_SCOPED_ARENA(arena);
    fw_warp_plan plan = {.mesh = model->mesh, .landmarks = {landmarks, count, NULL}};
    const fw_rbf *rbf = choose_settings(ctx, options, &plan.settings) ? fw_factorize_plan(ctx, &arena, &plan) : NULL;
    fw_warp *warp = rbf ? FW_NEW(ctx, &arena, fw_warp, 1) : NULL;
    if (!warp)
        return NULL;
    *warp = (fw_warp){fw_take_arena(&arena), fw_model_retain(model), rbf};
    return warp;
}

static bool check_model_and_count(fw_context *ctx, const fw_model *model, size_t count) {
    return ctx && fw_argument_given(ctx, model, "model") &&
           fw_argument_count(ctx, count, "landmarks", ctx->limits.landmarks);
}

fw_warp *fw_warp_at_points(fw_session *session, const fw_model *model, const double *landmarks, size_t count,
                           const fw_warp_options *options) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    if (!check_model_and_count(ctx, model, count) || !fw_argument_points(ctx, landmarks, count, "landmarks"))
        return NULL;
    fw_location *locations = FW_NEW(ctx, &scratch, fw_location, count);
    for (size_t i = 0; locations && i < count; i++)
        locations[i].position = ((const fw_vec3 *)landmarks)[i];
    return locations ? factorize(ctx, model, locations, count, options) : NULL;
}

fw_warp *fw_warp_at_vertices(fw_session *session, const fw_model *model, const uint32_t *landmarks, size_t count,
                             const fw_warp_options *options) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    if (!check_model_and_count(ctx, model, count) ||
        !fw_argument_vertices(ctx, landmarks, count, "landmarks", model->mesh->vertex_count))
        return NULL;
    fw_location *locations = FW_NEW_UNSET(ctx, &scratch, fw_location, count);
    for (size_t i = 0; locations && i < count; i++)
        locations[i] = fw_anchored_location(model->mesh->positions, fw_vertex_anchor(landmarks[i]));
    return locations ? factorize(ctx, model, locations, count, options) : NULL;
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
    fw_review_warp(ctx,
                   &(fw_warp_outcome){mesh, warp->rbf, NULL, (const fw_vec3 *)displacements, field, chosen.weights});
    fw_scale_motions(field, chosen.strength, chosen.weights, mesh->vertex_count);
    return fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, field);
}
