#include "service/replies/description.h"

#include "formats/json/writer.h"
#include "formats/mesh_file.h"
#include "service/replies/report.h"

bool fw_reply_with_description(fw_call *call, const fw_mesh *mesh, const fw_digest *id) {
    fw_buffer *body = &call->reply->body;
    size_t group_count = 0;
    const char **groups = fw_mesh_group_names(call->ctx, call->arena, mesh, &group_count);
    if (!groups)
        return false;
    call->reply->media_type = "application/json";
    fw_buffer_putc(body, '{');
    fw_json_put_string(body, "id", fw_digest_format(id).hex);
    fw_json_put_string(body, "format", fw_format_info_of(mesh->file->format)->name);
    fw_json_put_count(body, "vertex_count", mesh->vertex_count);
    fw_json_put_count(body, "face_count", mesh->face_count);
    fw_json_open(body, "bounds", '{');
    fw_json_put_numbers(body, "min", mesh->bounds.min.axis, 3, FW_EXACT_STYLE);
    fw_json_put_numbers(body, "max", mesh->bounds.max.axis, 3, FW_EXACT_STYLE);
    fw_buffer_putc(body, '}');
    fw_json_open(body, "groups", '[');
    for (size_t i = 0; i < group_count; i++)
        fw_json_put_string(body, NULL, groups[i]);
    fw_buffer_putc(body, ']');
    fw_json_open(body, "shapes", '[');
    for (size_t i = 0; i < mesh->shape_count; i++)
        fw_json_put_string(body, NULL, mesh->shapes[i].name);
    fw_buffer_putc(body, ']');
    fw_put_warnings(call->ctx, body);
    fw_buffer_puts(body, "}\n");
    return true;
}
