#include "formats/codec.h"

#include <stdio.h>

#include "base/classes.h"
#include "base/text.h"
#include "mesh/shape_part.h"

#define MAX_RENAMINGS 8

static fw_bytes last_path_piece(fw_bytes path) {
    size_t start = path.size;
    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return fw_bytes_from(path, start);
}

bool fw_is_companion_named(const char *own, fw_bytes name, bool is_exact) {
    if (!own)
        return false;
    if (is_exact)
        return strlen(own) == name.size && memcmp(own, name.data, name.size) == 0;
    return fw_equals_ignoring_case(last_path_piece(name), last_path_piece(fw_bytes_of(own)).data);
}

fw_mesh_file *fw_attach_file(fw_context *ctx, fw_arena *arena, fw_mesh *mesh, fw_format format, fw_bytes bytes) {
    fw_mesh_file *file = FW_NEW(ctx, arena, fw_mesh_file, 1);
    if (file)
        *file = (fw_mesh_file){.format = format, .bytes = bytes};
    mesh->file = file;
    return file;
}

bool fw_output_replaces_shape(const fw_mesh_output *output, const char *name) {
    for (size_t i = 0; i < output->added_shape_count; i++)
        if (strcmp(output->added_shapes[i].name, name) == 0)
            return true;
    return false;
}

uint32_t fw_output_copied_shape(const fw_mesh_output *output, const fw_shape *added) {
    const fw_mesh *mesh = output->mesh;
    if (output->positions != mesh->positions || output->own_shapes != mesh->shapes || added->count == 0)
        return FW_NONE;
    for (uint32_t own = 0; own < mesh->shape_count; own++)
        if (mesh->shapes[own].deltas == added->deltas)
            return strcmp(mesh->shapes[own].name, added->name) != 0 ? own : FW_NONE;
    return FW_NONE;
}

bool fw_output_changes_shape(const fw_mesh_output *output, size_t shape, size_t first, size_t count) {
    if (output->own_shapes == output->mesh->shapes)
        return false;
    fw_shape before = fw_shape_part(&output->mesh->shapes[shape], first, count);
    fw_shape after = fw_shape_part(&output->own_shapes[shape], first, count);
    bool is_same = before.count == after.count;
    for (size_t i = 0; is_same && i < before.count; i++)
        is_same = before.vertices[i] == after.vertices[i] && fw_equal(before.deltas[i], after.deltas[i]);
    return !is_same;
}

bool fw_add_outgrown_shapes(fw_context *ctx, fw_arena *arena, fw_mesh_output *output, fw_outgrowth_test *outgrows,
                            const void *argument) {
    if (output->own_shapes == output->mesh->shapes)
        return true;
    fw_shape *shapes = FW_NEW(ctx, arena, fw_shape, output->mesh->shape_count + output->added_shape_count);
    if (!shapes)
        return false;
    size_t count = 0;
    for (size_t s = 0; s < output->mesh->shape_count; s++) {
        if (outgrows(argument, &output->own_shapes[s], s) &&
            !fw_output_replaces_shape(output, output->own_shapes[s].name))
            shapes[count++] = output->own_shapes[s];
        if (!fw_check_running(ctx))
            return false;
    }
    for (size_t s = 0; s < output->added_shape_count; s++)
        shapes[count + s] = output->added_shapes[s];
    output->added_shapes = shapes;
    output->added_shape_count += count;
    return true;
}

const char *fw_numbered_name(fw_context *ctx, fw_arena *arena, const char *name, size_t number) {
    char text[320];
    snprintf(text, sizeof text, "%.200s_%zu", name, number);
    return fw_copy_name(ctx, arena, fw_bytes_of(text));
}

bool fw_make_names_unique(fw_context *ctx, fw_arena *arena, const char **names, size_t count) {
    for (size_t round = 0; round < MAX_RENAMINGS; round++) {
        FW_SCOPED_ARENA(scratch);
        const uint32_t *first = fw_first_equal_names(ctx, &scratch, names, count);
        if (!first)
            return false;
        bool is_unique = true;
        for (size_t t = 0; t < count; t++) {
            is_unique &= first[t] == t;
            names[t] = first[t] == t ? names[t] : fw_numbered_name(ctx, arena, names[t], t);
            if (!names[t])
                return false;
        }
        if (is_unique)
            return true;
    }
    return fw_fail(ctx, FW_ERROR_INVALID_FILE, "shapes or materials repeat names that numbers do not tell apart");
}

static const char *list_of(fw_context *ctx, fw_arena *arena, const fw_extra *extras, size_t count, bool with_rig) {
    char list[160] = "";
    for (size_t i = 0; i < count; i++)
        if (extras[i].is_present && (with_rig || !extras[i].is_of_rig))
            fw_list_append(list, sizeof list, extras[i].name);
    return fw_arena_copy(ctx, arena, fw_bytes_of(list));
}

bool fw_list_extras(fw_context *ctx, fw_arena *arena, const fw_extra *extras, size_t count, fw_mesh_file *file) {
    const char *all = list_of(ctx, arena, extras, count, true);
    file->extras_beyond_rig = all ? list_of(ctx, arena, extras, count, false) : NULL;
    file->extras = all && all[0] ? all : NULL;
    return file->extras_beyond_rig != NULL;
}
