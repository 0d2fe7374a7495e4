#include "service/output.h"

#include "base/text.h"
#include "formats/json/writer.h"
#include "mesh/damage.h"
#include "mesh/motion.h"
#include "service/format_field.h"
#include "service/mesh_field.h"
#include "service/report.h"

bool fw_decode_write_options(fw_call *call, fw_write_options *options) {
    size_t precision = 0;
    int normals = FW_NORMALS_UPDATE;
    if (!fw_json_get_integer(call->ctx, &call->fields, "precision", 1, 17, &precision) ||
        !fw_json_get_choice(call->ctx, &call->fields, "normals", FW_NORMALS_NAMES, &normals) ||
        !fw_decode_unit(call, &options->unit))
        return false;
    options->precision = (int)precision;
    options->normals = (fw_normals)normals;
    return true;
}

static bool check_shape_name(fw_call *call, const char *name, const fw_format_info *const *formats, size_t choice) {
    if (!name[0] || strlen(name) > FW_MAX_SHAPE_NAME)
        return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "as_shape must be a name of 1 to %d bytes",
                       FW_MAX_SHAPE_NAME);
    if (formats[choice]->holds_shapes)
        return true;
    char list[64] = "";
    for (size_t i = 0; i < FW_FORMAT_COUNT; i++)
        if (formats[i]->holds_shapes)
            fw_list_append(list, sizeof list, formats[i]->name);
    return fw_fail(call->ctx, FW_ERROR_INVALID_FIELD, "as_shape needs a format that holds shapes (%s), not %s", list,
                   formats[choice]->name);
}

bool fw_decode_output(fw_call *call, const fw_mesh *mesh, fw_output *output) {
    const fw_format_info *formats[FW_FORMAT_COUNT];
    for (size_t i = 0; i < FW_FORMAT_COUNT; i++)
        formats[i] = fw_format_info_of((fw_format)i);
    size_t choice = mesh->file->format;
    *output = (fw_output){0};
    if (!fw_choose_format(call, formats, FW_FORMAT_COUNT, &choice) ||
        !fw_decode_write_options(call, &output->options) ||
        !fw_json_get_string(call->ctx, &call->fields, "as_shape", &output->as_shape))
        return false;
    output->options.format = (fw_format)choice;
    return !output->as_shape || check_shape_name(call, output->as_shape, formats, choice);
}

bool fw_reply_with_mesh(fw_call *call, const fw_mesh *mesh, const fw_write_options *options) {
    fw_buffer *body = &call->reply->body;
    if (!fw_write_mesh(call->ctx, mesh, options, body))
        return false;
    if (options->format == FW_FORMAT_JSON) {
        body->size--; /* reopens the object */
        fw_put_report(call, body);
        fw_buffer_puts(body, "}\n");
    }
    call->reply->media_type = fw_format_info_of(options->format)->media_type;
    fw_call_end_stage(call, "encode");
    return fw_summarize_report(call);
}

static bool report_damage(fw_call *call, const fw_mesh *mesh, const fw_vec3 *moved) {
    fw_damage damage;
    if (!fw_assess_damage(call->ctx, mesh, moved, &damage))
        return false;
    fw_json_put_count(&call->report, "flipped_triangles", damage.flipped_triangles);
    fw_warn_of_damage(call->ctx, mesh, &damage);
    fw_call_end_stage(call, "check");
    return true;
}

bool fw_reply_with_motion(fw_call *call, const fw_mesh *mesh, fw_vec3 *displacements, const fw_output *output) {
    fw_context *ctx = call->ctx;
    fw_write_options options = output->options;
    fw_shape shape;
    if (output->as_shape &&
        !fw_shape_from_deltas(ctx, call->arena, output->as_shape, displacements, mesh->vertex_count, &shape))
        return false;
    fw_vec3 *moved = displacements;
    if (!fw_apply_motions(ctx, mesh->positions, mesh->vertex_count, moved))
        return false;
    if (output->as_shape) {
        options.shapes = &shape;
        options.shape_count = 1;
    } else {
        options.positions = moved;
    }
    return report_damage(call, mesh, moved) && fw_reply_with_mesh(call, mesh, &options);
}
