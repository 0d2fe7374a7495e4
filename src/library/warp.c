#include "facewarp/warp.h"

#include "library/arguments.h"
#include "library/request.h"
#include "ops/deform.h"

static const fw_member KERNEL_MEMBERS[] = {
    FW_MEMBER(fw_warp_options, kernel),    FW_MEMBER(fw_warp_options, polynomial), FW_MEMBER(fw_warp_options, c),
    FW_MEMBER(fw_warp_options, smoothing), FW_MEMBER(fw_warp_options, layers),     {0},
};

static const fw_member APPLY_MEMBERS[] = {
    FW_MEMBER(fw_warp_apply_options, strength),
    FW_MEMBER(fw_warp_apply_options, weights),
    FW_MEMBER(fw_warp_apply_options, align),
    {0},
};

static fw_warp *create(fw_session *session, const fw_model *model, fw_model_places places,
                       const fw_warp_options *options) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_warp_options chosen = fw_warp_defaults();
    fw_warp_request request = {0};
    if (!ctx || !fw_take_model(&call, model, "model", &request.mesh) ||
        !fw_take_places(&call, &places, "landmarks", model->mesh, &request.landmarks) ||
        !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_take_options(&call, FW_WARP_FIELDS, &request, &chosen, KERNEL_MEMBERS))
        return NULL;

    /* The warp may outlive the session, so it cannot borrow from the session's cache. */
    call.op.solvers = NULL;
    request.rbf = fw_op_factorize(&call.op, &request);
    fw_warp *warp = request.rbf && fw_op_passes(&call.op) ? FW_NEW(ctx, &call.held, fw_warp, 1) : NULL;
    if (warp)
        *warp = (fw_warp){fw_take_arena(&call.held), fw_model_retain(model), request};
    return warp;
}

fw_warp *fw_warp_at_points(fw_session *session, const fw_model *model, const double *landmarks, size_t count,
                           const fw_warp_options *options) {
    return create(session, model, (fw_model_places){.count = count, .points = landmarks}, options);
}

fw_warp *fw_warp_at_vertices(fw_session *session, const fw_model *model, const uint32_t *landmarks, size_t count,
                             const fw_warp_options *options) {
    return create(session, model, (fw_model_places){.count = count, .vertices = landmarks}, options);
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
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    if (!ctx || !fw_argument_given(ctx, warp, "warp") || !fw_argument_given(ctx, positions, "positions"))
        return false;

    fw_warp_apply_options chosen = fw_warp_apply_defaults();
    fw_deform_request request = {.warp = warp->request, .displacements = (const fw_vec3 *)displacements};
    fw_edit edit;
    if (!fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !fw_take_options(&call, FW_DEFORM_FIELDS, &request, &chosen, APPLY_MEMBERS) ||
        !fw_argument_points(ctx, displacements, request.warp.landmarks.count, "displacements") ||
        !fw_op_deform(&call.op, &request, &edit) || !fw_op_passes(&call.op))
        return false;
    memcpy(positions, edit.positions, edit.mesh->vertex_count * sizeof *edit.positions);
    return true;
}
