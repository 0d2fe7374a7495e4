#include "service/shapes_output.h"

#include "formats/zip.h"
#include "service/format_field.h"
#include "service/report.h"

static const fw_format_info ZIP = {.name = "zip", .media_type = "application/zip", .holds_shapes = true};

bool fw_decode_shapes_output(fw_call *call, fw_write_options *options) {
    const fw_format formats[] = {FW_FORMAT_GLB, FW_FORMAT_GLTF, FW_FORMAT_VRM, FW_FORMAT_JSON, FW_FORMAT_OBJ};
    const fw_format_info *choices[FW_LENGTH(formats)];
    for (size_t i = 0; i < FW_LENGTH(formats); i++)
        choices[i] = formats[i] == FW_FORMAT_OBJ ? &ZIP : fw_format_info_of(formats[i]);
    size_t choice = 0;
    *options = (fw_write_options){0};
    if (!fw_choose_format(call, choices, FW_LENGTH(choices), &choice))
        return false;
    options->format = formats[choice];
    return fw_decode_write_options(call, options);
}

static bool write_posed(fw_call *call, const fw_mesh *mesh, fw_write_options options, const fw_shape *shape,
                        fw_zip_entry *entry) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(file, call->ctx);
    fw_vec3 *positions = FW_NEW_UNSET(call->ctx, &scratch, fw_vec3, mesh->vertex_count);
    if (!positions)
        return false;
    fw_shape_add_to(shape, memcpy(positions, mesh->positions, mesh->vertex_count * sizeof *positions));
    options.positions = positions;
    options.shape_count = 0;
    if (!fw_write_mesh(call->ctx, mesh, &options, &file))
        return false;
    *entry = (fw_zip_entry){shape->name, {.size = file.size}};
    entry->content.data = fw_buffer_keep(call->ctx, &file, call->arena);
    return entry->content.data;
}

bool fw_reply_with_shapes(fw_call *call, const fw_mesh *mesh, const fw_write_options *options) {
    if (options->format != FW_FORMAT_OBJ)
        return fw_reply_with_mesh(call, mesh, options);
    fw_zip_entry *entries = FW_NEW(call->ctx, call->arena, fw_zip_entry, options->shape_count);
    for (size_t i = 0; i < options->shape_count; i++)
        if (!entries || !write_posed(call, mesh, *options, &options->shapes[i], &entries[i]))
            return false;
    if (!fw_write_zip(call->ctx, entries, options->shape_count, "obj", &call->reply->body))
        return false;
    call->reply->media_type = ZIP.media_type;
    fw_call_end_stage(call, "encode");
    return fw_summarize_report(call);
}
