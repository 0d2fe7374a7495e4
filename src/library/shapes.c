/* Listing the morph targets of a model or a result. */
#include "library/arguments.h"
#include "library/handles.h"

static bool copy_deltas(fw_context *ctx, const fw_mesh *mesh, const fw_shape *shapes, size_t count, size_t shape,
                        double *deltas) {
    if (!fw_argument_given(ctx, deltas, "deltas"))
        return false;
    if (shape >= count)
        return fw_fail(ctx, FW_ERROR_OUT_OF_RANGE, "shape is %zu, but there are %zu shapes, numbered from 0", shape,
                       count);
    memset(deltas, 0, mesh->vertex_count * sizeof(fw_vec3));
    fw_shape_add_to(&shapes[shape], (fw_vec3 *)deltas);
    return true;
}

size_t fw_model_shape_count(const fw_model *model) {
    return model ? model->mesh->shape_count : 0;
}

const char *fw_model_shape_name(const fw_model *model, size_t shape) {
    return shape < fw_model_shape_count(model) ? model->mesh->shapes[shape].name : NULL;
}

bool fw_model_shape_deltas(fw_session *session, const fw_model *model, size_t shape, double *deltas) {
    fw_context *ctx = fw_session_begin(session);
    return ctx && fw_argument_given(ctx, model, "model") &&
           copy_deltas(ctx, model->mesh, model->mesh->shapes, model->mesh->shape_count, shape, deltas);
}

size_t fw_result_shape_count(const fw_result *result) {
    return result ? result->edit.shape_count : 0;
}

const char *fw_result_shape_name(const fw_result *result, size_t shape) {
    return shape < fw_result_shape_count(result) ? result->edit.shapes[shape].name : NULL;
}

bool fw_result_shape_deltas(fw_session *session, const fw_result *result, size_t shape, double *deltas) {
    fw_context *ctx = fw_session_begin(session);
    return ctx && fw_argument_given(ctx, result, "result") &&
           copy_deltas(ctx, result->edit.mesh, result->edit.shapes, result->edit.shape_count, shape, deltas);
}
