#include "formats/json/mesh.h"

#include "formats/json/writer.h"

enum {
    ITEMS_PER_TASK = 2048
};

typedef struct corner_rows {
    const fw_mesh *mesh;
    const uint32_t *indices;
} corner_rows;

static void write_corner_rows(const void *argument, size_t begin, size_t end, fw_buffer *piece) {
    const corner_rows *self = argument;
    for (size_t face = begin; face < end; face++) {
        fw_buffer_puts(piece, face > 0 ? ",[" : "[");
        for (size_t corner = self->mesh->face_starts[face]; corner < self->mesh->face_starts[face + 1]; corner++) {
            if (self->indices[corner] == FW_NONE)
                fw_buffer_puts(piece, "null");
            else
                fw_buffer_put_unsigned(piece, self->indices[corner]);
            fw_buffer_putc(piece, corner + 1 < self->mesh->face_starts[face + 1] ? ',' : ']');
        }
    }
}

/* NULL indices mean one item a vertex, which a mesh with faces spells out. */
static bool put_corner_rows(fw_context *ctx, fw_buffer *out, const char *key, const fw_mesh *mesh,
                            const uint32_t *indices) {
    if (!indices && mesh->face_count == 0)
        return true;
    corner_rows rows = {mesh, indices ? indices : mesh->corners};
    fw_json_open(out, key, '[');
    bool ok = fw_buffer_append_ranges(ctx, out, mesh->face_count, ITEMS_PER_TASK, write_corner_rows, &rows);
    fw_buffer_putc(out, ']');
    return ok;
}

static void put_colors(const fw_mesh_output *output, fw_buffer *out) {
    fw_json_open(out, "colors", '[');
    for (size_t v = 0; v < output->mesh->vertex_count; v++) {
        const float *rgba = output->mesh->colors[v].rgba;
        fw_json_put_numbers(out, NULL, (double[]){rgba[0], rgba[1], rgba[2], rgba[3]}, 4, output->unit_style);
    }
    fw_buffer_putc(out, ']');
}

static void put_groups(const fw_mesh *mesh, fw_buffer *out) {
    fw_json_open(out, "groups", '[');
    for (const fw_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
        fw_json_open(out, NULL, '{');
        fw_json_put_string(out, "name", group->name);
        fw_json_put_string(out, "kind", FW_GROUP_KIND_NAMES[group->kind]);
        fw_json_put_count(out, "first_face", group->first_face);
        fw_json_put_count(out, "face_count", group->face_count);
        fw_buffer_putc(out, '}');
    }
    fw_buffer_putc(out, ']');
}

static bool put_sparse_deltas(fw_context *ctx, const fw_mesh_output *output, const fw_shape *shape, fw_buffer *out) {
    fw_json_open(out, "indices", '[');
    for (size_t i = 0; i < shape->count; i++)
        fw_json_put_count(out, NULL, shape->vertices[i]);
    fw_buffer_putc(out, ']');
    return fw_json_put_rows(ctx, out, "deltas", (const double *)shape->deltas, shape->count, 3, output->position_style);
}

static bool put_dense_deltas(fw_context *ctx, const fw_mesh_output *output, const fw_shape *shape, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    size_t count = output->mesh->vertex_count;
    fw_vec3 *deltas = FW_NEW(ctx, &scratch, fw_vec3, count);
    if (!deltas)
        return false;
    fw_shape_add_to(shape, deltas);
    return fw_json_put_rows(ctx, out, "deltas", (const double *)deltas, count, 3, output->position_style);
}

static bool put_shape(fw_context *ctx, const fw_mesh_output *output, const fw_shape *shape, fw_buffer *out) {
    fw_json_open(out, NULL, '{');
    fw_json_put_string(out, "name", shape->name);
    bool ok = (output->is_sparse ? put_sparse_deltas : put_dense_deltas)(ctx, output, shape, out);
    fw_buffer_putc(out, '}');
    return ok;
}

static bool put_shapes(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    const fw_mesh *mesh = output->mesh;
    bool ok = true;
    fw_json_open(out, "shapes", '[');
    for (size_t i = 0; ok && i < mesh->shape_count; i++)
        ok = fw_output_replaces_shape(output, mesh->shapes[i].name) || put_shape(ctx, output, &mesh->shapes[i], out);
    for (size_t i = 0; ok && i < output->added_shape_count; i++)
        ok = put_shape(ctx, output, &output->added_shapes[i], out);
    fw_buffer_putc(out, ']');
    return ok;
}

bool fw_json_mesh_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    const fw_mesh *mesh = output->mesh;
    fw_buffer_putc(out, '{');
    bool ok = fw_json_put_rows(ctx, out, "vertices", (const double *)output->positions, mesh->vertex_count, 3,
                               output->position_style) &&
              put_corner_rows(ctx, out, "faces", mesh, NULL);
    if (ok && mesh->uv_count > 0)
        ok = fw_json_put_rows(ctx, out, "uvs", (const double *)mesh->uvs, mesh->uv_count, 2, output->unit_style) &&
             put_corner_rows(ctx, out, "uv_indices", mesh, mesh->uv_indices);
    if (ok && output->normals)
        ok = fw_json_put_rows(ctx, out, "normals", (const double *)output->normals, mesh->normal_count, 3,
                              output->unit_style) &&
             put_corner_rows(ctx, out, "normal_indices", mesh, mesh->normal_indices);
    if (mesh->colors)
        put_colors(output, out);
    if (mesh->group_count > 0)
        put_groups(mesh, out);
    if (ok && mesh->shape_count + output->added_shape_count > 0)
        ok = put_shapes(ctx, output, out);
    fw_buffer_putc(out, '}');
    return ok;
}
