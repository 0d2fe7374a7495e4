#include "service/replies/description.h"

#include "formats/json/writer.h"
#include "formats/mesh_file.h"
#include "mesh/shape_part.h"
#include "service/replies/report.h"

/* Lists the shapes that move one of the object's vertices. `marks` has none with the value `mark`. */
static void put_object(fw_buffer *body, const fw_mesh *mesh, const fw_group *object, uint32_t *marks, uint32_t mark) {
    size_t count = 0;
    uint32_t first = FW_NONE, last = 0;
    for (size_t c = mesh->face_starts[object->first_face];
         c < mesh->face_starts[object->first_face + object->face_count]; c++) {
        uint32_t v = mesh->corners[c];
        count += marks[v] != mark;
        marks[v] = mark;
        first = v < first ? v : first;
        last = v > last ? v : last;
    }

    fw_json_open(body, NULL, '{');
    fw_json_put_string(body, "name", object->name);
    fw_json_put_count(body, "vertex_count", count);
    fw_json_put_count(body, "face_count", object->face_count);
    fw_json_open(body, "shapes", '[');
    for (size_t s = 0; count > 0 && s < mesh->shape_count; s++) {
        fw_shape part = fw_shape_part(&mesh->shapes[s], first, last + 1 - first);
        size_t i = 0;
        while (i < part.count && marks[part.vertices[i]] != mark)
            i++;
        if (i < part.count)
            fw_json_put_string(body, NULL, mesh->shapes[s].name);
    }
    fw_buffer_puts(body, "]}");
}

static bool put_objects(fw_context *ctx, fw_buffer *body, const fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    uint32_t *marks = fw_arena_unset_indices(ctx, &scratch, mesh->vertex_count);
    if (!marks)
        return false;
    fw_json_open(body, "meshes", '[');
    size_t count = 0;
    for (uint32_t g = 0; g < mesh->group_count; g++) {
        if (mesh->groups[g].kind != FW_GROUP_OBJECT)
            continue;
        put_object(body, mesh, &mesh->groups[g], marks, g);
        count++;
        if (!fw_check_running(ctx))
            return false;
    }
    if (count == 0 && mesh->face_count > 0)
        put_object(body, mesh, &(fw_group){"", FW_GROUP_OBJECT, 0, mesh->face_count}, marks, 0);
    fw_buffer_putc(body, ']');
    return true;
}

static void put_skeleton(fw_buffer *body, const fw_mesh *mesh) {
    fw_json_open(body, "skeleton", '[');
    for (const fw_joint *joint = mesh->joints; mesh->joint_count > 0 && joint < mesh->joints + mesh->joint_count;
         joint++) {
        fw_json_open(body, NULL, '{');
        fw_json_put_string(body, "name", joint->name);
        if (joint->parent == FW_NONE)
            fw_json_put_raw(body, "parent", fw_bytes_of("null"));
        else
            fw_json_put_count(body, "parent", joint->parent);
        fw_json_put_numbers(body, "position", joint->rest.shift.axis, 3,
                            fw_number_style_for(fw_box_diagonal(mesh->bounds), 0));
        fw_buffer_putc(body, '}');
    }
    fw_buffer_putc(body, ']');
}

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
    fw_json_open(body, "empty_shapes", '[');
    for (size_t i = 0; i < mesh->shape_count; i++)
        if (mesh->shapes[i].count == 0)
            fw_json_put_string(body, NULL, mesh->shapes[i].name);
    fw_buffer_putc(body, ']');
    if (!put_objects(call->ctx, body, mesh))
        return false;
    put_skeleton(body, mesh);
    fw_put_warnings(call->ctx, body);
    fw_buffer_puts(body, "}\n");
    return true;
}
