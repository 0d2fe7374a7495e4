/* Writing a model or a result. */
#include "base/text.h"
#include "library/arguments.h"
#include "library/request.h"
#include "ops/output.h"

static const fw_member MEMBERS[] = {
    FW_MEMBER(fw_model_write_options, format),      FW_MEMBER(fw_model_write_options, normals),
    FW_MEMBER(fw_model_write_options, as_shape),    FW_MEMBER(fw_model_write_options, precision),
    FW_MEMBER(fw_model_write_options, units),       FW_MEMBER(fw_model_write_options, existing),
    FW_MEMBER(fw_model_write_options, compression), {0},
};

/* Has the edit add its positions as a morph target instead of moving the mesh. */
static bool turn_into_shape(fw_context *ctx, fw_arena *arena, const char *name, fw_edit *edit) {
    const fw_mesh *mesh = edit->mesh;
    if (!fw_argument_given(ctx, edit->positions, "positions"))
        return false;
    if (edit->shape_count > 0)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "as_shape cannot be given together with other new shapes");
    const char *valid_name = fw_copy_name(ctx, arena, fw_bytes_of(name));
    fw_shape *shape = FW_NEW(ctx, arena, fw_shape, 1);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count);
    if (!valid_name || !shape || !deltas)
        return false;

    for (size_t v = 0; v < mesh->vertex_count; v++)
        deltas[v] = fw_sub(edit->positions[v], mesh->positions[v]);
    *edit = (fw_edit){.mesh = mesh, .shapes = shape, .shape_count = 1, .pose = edit->pose};
    return fw_shape_from_deltas(ctx, arena, valid_name, deltas, mesh->vertex_count, shape);
}

static bool take_output(fw_library_call *call, fw_model_write_options options, fw_edit *edit, fw_output *output) {
    fw_context *ctx = call->op.ctx;
    bool is_zip = options.format && (edit->shape_count > 0 || edit->origins) &&
                  fw_equals_ignoring_case(fw_bytes_of(options.format), FW_ZIP_FORMAT.info->name);
    options.format = is_zip ? NULL : options.format;
    if (!fw_take_options(call, FW_MOTION_OUTPUT_FIELDS, output, &options, MEMBERS) ||
        (output->as_shape && !turn_into_shape(ctx, &call->held, output->as_shape, edit)))
        return false;

    if (is_zip) {
        output->format = FW_ZIP_FORMAT;
    } else if (!output->format.info) {
        output->format = fw_default_format(edit->mesh, edit->shape_count > 0 || edit->origins);
        if (edit->animation && !output->format.info->holds_animation)
            output->format = fw_mesh_format(FW_FORMAT_GLB);
    }
    if (edit->origins && edit->shape_count > 0 && !output->format.info->holds_shapes)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "format %s cannot hold shapes", output->format.info->name);
    if (edit->animation && !output->format.info->holds_animation)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "format %s cannot hold an animation", output->format.info->name);
    return fw_check_output(ctx, output);
}

void *fw_hand_out_file(fw_library_call *call, fw_buffer *file, size_t *size) {
    fw_buffer_putc(file, '\0');
    if (!fw_op_passes(&call->op) || !fw_buffer_check(call->op.ctx, file))
        return NULL;
    void *bytes = file->data;
    *size = file->size - 1;
    *file = (fw_buffer){0};
    return bytes;
}

static void *write_file(fw_library_call *call, fw_edit edit, const fw_model_write_options *options, size_t *size) {
    fw_context *ctx = call->op.ctx;
    FW_SCOPED_BUFFER(file, ctx);
    fw_output output = {0};
    bool ok = fw_argument_given(ctx, size, "size") && take_output(call, *options, &edit, &output) &&
              fw_write_edit(&call->op, &edit, &output, &file);
    return ok ? fw_hand_out_file(call, &file, size) : NULL;
}

void *fw_model_write(fw_session *session, const fw_model *model, const double *positions,
                     const fw_model_write_options *options, size_t *size) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_model_write_options chosen = fw_model_write_defaults();
    if (!ctx || !fw_argument_given(ctx, model, "model") || !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        (positions && !fw_argument_points(ctx, positions, model->mesh->vertex_count, "positions")))
        return NULL;
    fw_edit edit = {.mesh = model->mesh,
                    .positions = (const fw_vec3 *)positions,
                    .shapes = fw_take_shapes(&call, chosen.shapes, chosen.shape_count, model->mesh),
                    .shape_count = chosen.shape_count,
                    .pose = (const fw_vec3 *)positions};
    return edit.shapes ? write_file(&call, edit, &chosen, size) : NULL;
}

void *fw_result_write(fw_session *session, const fw_result *result, const fw_model_write_options *options,
                      size_t *size) {
    FW_SCOPED_CALL(call);
    fw_context *ctx = fw_session_begin_call(session, &call);
    fw_model_write_options chosen = fw_model_write_defaults();
    bool ok = ctx && fw_argument_given(ctx, result, "result") &&
              fw_argument_options(ctx, options, &chosen, sizeof chosen) &&
              (chosen.shape_count == 0 || fw_fail(ctx, FW_ERROR_INVALID_FIELD, "shapes is only for fw_model_write"));
    if (ok && !chosen.existing)
        chosen.existing = FW_EXISTING_NAMES[result->existing];
    return ok ? write_file(&call, result->edit, &chosen, size) : NULL;
}

void fw_file_free(void *bytes) {
    if (bytes)
        fw_block_free(bytes);
}
