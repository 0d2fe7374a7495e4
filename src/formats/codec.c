#include "formats/codec.h"

#include "base/text.h"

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
