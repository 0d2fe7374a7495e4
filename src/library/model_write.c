#include "base/text.h"
#include "formats/mesh_file.h"
#include "library/arguments.h"
#include "library/handles.h"
#include "mesh/damage.h"

static bool choose_format(fw_context *ctx, const fw_mesh *mesh, const char *name, fw_format *format) {
    const char *names[FW_FORMAT_COUNT + 1] = {0};
    for (int i = 0; i < FW_FORMAT_COUNT; i++)
        names[i] = fw_format_info_of((fw_format)i)->name;
    int choice = (int)(mesh->file ? mesh->file->format : FW_FORMAT_OBJ);
    if (!fw_argument_choice(ctx, name, "format", names, &choice)) {
        ctx->error.code = FW_ERROR_UNKNOWN_FORMAT;
        return false;
    }
    *format = (fw_format)choice;
    return true;
}

static bool warn_if_damaged(fw_context *ctx, const fw_mesh *mesh, const fw_vec3 *moved) {
    fw_damage damage;
    if (!fw_assess_damage(ctx, mesh, moved, &damage))
        return false;
    fw_warn_of_damage(ctx, mesh, &damage);
    return true;
}

/* Has the write add its positions as a morph target instead of moving the mesh. */
static bool turn_into_shape(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const char *name,
                            fw_write_options *write) {
    if (!fw_argument_given(ctx, write->positions, "positions"))
        return false;
    if (!*name)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "as_shape is empty");
    const char *valid_name = fw_copy_name(ctx, arena, fw_bytes_of(name));
    fw_shape *shape = FW_NEW(ctx, arena, fw_shape, 1);
    fw_vec3 *deltas = FW_NEW_UNSET(ctx, arena, fw_vec3, mesh->vertex_count);
    if (!valid_name || !shape || !deltas)
        return false;
    for (size_t v = 0; v < mesh->vertex_count; v++)
        deltas[v] = fw_sub(write->positions[v], mesh->positions[v]);
    write->positions = NULL;
    write->shapes = shape;
    write->shape_count = 1;
    return fw_shape_from_deltas(ctx, arena, valid_name, deltas, mesh->vertex_count, shape);
}

static void *write_file(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *write, size_t *size) {
    FW_SCOPED_BUFFER(file, ctx);
    if (!fw_write_mesh(ctx, mesh, write, &file))
        return NULL;
    fw_buffer_putc(&file, '\0');
    if (!fw_buffer_check(ctx, &file))
        return NULL;
    void *bytes = file.data;
    *size = file.size - 1;
    file = (fw_buffer){0};
    return bytes;
}

void *fw_model_write(fw_session *session, const fw_model *model, const double *positions,
                     const fw_model_write_options *options, size_t *size) {
    FW_SCOPED_ARENA(scratch);
    fw_context *ctx = fw_session_begin(session);
    fw_model_write_options chosen = fw_model_write_defaults();
    fw_write_options write = {.positions = (const fw_vec3 *)positions};
    int normals = FW_NORMALS_UPDATE;
    int unit = FW_UNIT_M;
    if (!ctx || !fw_argument_given(ctx, model, "model") || !fw_argument_given(ctx, size, "size") ||
        !fw_argument_options(ctx, options, &chosen, sizeof chosen) ||
        !choose_format(ctx, model->mesh, chosen.format, &write.format) ||
        !fw_argument_choice(ctx, chosen.normals, "normals", FW_NORMALS_NAMES, &normals) ||
        !fw_argument_choice(ctx, chosen.units, "units", FW_UNIT_NAMES, &unit) ||
        !fw_argument_number(ctx, (double)chosen.precision, "precision", 0, 17))
        return NULL;
    write.normals = (fw_normals)normals;
    write.unit = (fw_unit)unit;
    write.precision = (int)chosen.precision;
    const fw_mesh *mesh = model->mesh;
    if (positions && !(fw_argument_points(ctx, positions, mesh->vertex_count, "positions") &&
                       warn_if_damaged(ctx, mesh, write.positions)))
        return NULL;
    if (chosen.as_shape && !turn_into_shape(ctx, &scratch, mesh, chosen.as_shape, &write))
        return NULL;
    return write_file(ctx, mesh, &write, size);
}

void fw_file_free(void *bytes) {
    if (bytes)
        fw_block_free(bytes);
}
