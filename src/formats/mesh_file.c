#include "formats/mesh_file.h"

#include "base/binary.h"
#include "base/text.h"
#include "formats/foreign.h"
#include "formats/gltf/gltf.h"
#include "formats/json/mesh.h"
#include "formats/json/reader.h"
#include "formats/obj/mtl.h"
#include "formats/obj/obj.h"
#include "formats/ply/ply.h"
#include "formats/stl/stl.h"
#include "mesh/normals.h"
#include "mesh/stretch.h"

typedef struct codec {
    fw_format_info info;
    /* NULL for glTF, whose reader also takes companions, and for what is only written. */
    fw_mesh *(*read)(fw_context *ctx, fw_arena *arena, fw_bytes bytes);
    /* Patches the file that the mesh came from. NULL if `write` loses nothing. */
    bool (*rewrite)(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
    bool (*write)(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
} codec;

typedef struct narrowing {
    const fw_vec3 *positions;
    char *out;
} narrowing;

static void narrow_range(void *argument, size_t begin, size_t end) {
    narrowing self = *(narrowing *)argument;
    for (size_t v = begin; v < end; v++)
        fw_store_vec3(self.out + v * 3 * sizeof(float), self.positions[v]);
}

static bool write_f32(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    size_t count = output->mesh->vertex_count;
    narrowing self = {output->positions, fw_buffer_extend(out, count * 3 * sizeof(float))};
    return fw_buffer_check(ctx, out) && fw_parallel_for(ctx, count, 4096, narrow_range, &self);
}

static const codec CODECS[FW_FORMAT_COUNT] = {
    [FW_FORMAT_OBJ] = {{"obj", "model/obj", false}, fw_obj_read, fw_obj_rewrite, fw_obj_write},
    [FW_FORMAT_JSON] = {{"json", "application/json", true}, fw_json_mesh_read, NULL, fw_json_mesh_write},
    [FW_FORMAT_GLB] = {{"glb", "model/gltf-binary", true}, NULL, fw_gltf_rewrite, fw_gltf_write},
    [FW_FORMAT_GLTF] = {{"gltf", "model/gltf+json", true}, NULL, fw_gltf_rewrite, fw_gltf_write},
    [FW_FORMAT_PLY] = {{"ply", "model/ply", false}, fw_ply_read, fw_ply_rewrite, fw_ply_write},
    [FW_FORMAT_STL] = {{"stl", "model/stl", false}, fw_stl_read, fw_stl_rewrite, fw_stl_write},
    [FW_FORMAT_F32] = {{"f32", "application/octet-stream", false}, NULL, NULL, write_f32},
    [FW_FORMAT_VRM] = {{"vrm", "model/gltf-binary", true}, NULL, fw_gltf_rewrite, NULL},
};

const char *const FW_NORMALS_NAMES[] = {
    [FW_NORMALS_UPDATE] = "update", [FW_NORMALS_KEEP] = "keep", [FW_NORMALS_DROP] = "drop", NULL};

const fw_format_info *fw_format_info_of(fw_format format) {
    return &CODECS[format].info;
}

fw_format fw_detect_format(fw_bytes bytes) {
    if (fw_is_glb(bytes))
        return FW_FORMAT_GLB;
    if (fw_is_ply(bytes))
        return FW_FORMAT_PLY;
    if (fw_is_stl(bytes))
        return FW_FORMAT_STL;
    if (fw_starts_with(fw_json_start(bytes), "{"))
        return fw_is_gltf_text(bytes) ? FW_FORMAT_GLTF : FW_FORMAT_JSON;
    /* OBJ has no signature, so it is what remains. */
    return FW_FORMAT_OBJ;
}

bool fw_is_gltf_format(fw_format format) {
    return format == FW_FORMAT_GLB || format == FW_FORMAT_GLTF || format == FW_FORMAT_VRM;
}

static bool check_format_fits(fw_context *ctx, const fw_mesh *mesh, fw_format format) {
    return format != FW_FORMAT_VRM || (mesh->file && fw_is_gltf_format(mesh->file->format) && fw_gltf_is_vrm(mesh)) ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                   "format vrm needs a mesh that is a VRM, with its humanoid bones and licence; this one is not, so "
                   "ask for glb");
}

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

/* Has the mesh refer to a copy of its file's notes, which the caller may change. */
static fw_mesh_file *copy_file(fw_context *ctx, fw_arena *arena, fw_mesh *mesh) {
    fw_mesh_file *file = FW_NEW(ctx, arena, fw_mesh_file, 1);
    if (file)
        *file = *mesh->file;
    mesh->file = file;
    return file;
}

static bool read_materials(fw_context *ctx, fw_arena *arena, fw_mesh *mesh, const fw_companions *companions) {
    fw_mesh_file *file = copy_file(ctx, arena, mesh);
    if (file)
        file->materials = fw_mtl_read(ctx, arena, file->libraries, file->library_count, companions);
    return file && file->materials;
}

const fw_mesh *fw_with_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                 const fw_companions *companions) {
    if (!mesh->file || mesh->file->library_count == 0)
        return mesh;
    fw_mesh *copy = FW_NEW(ctx, arena, fw_mesh, 1);
    if (copy)
        *copy = *mesh;
    return copy && read_materials(ctx, arena, copy, companions) ? copy : NULL;
}

fw_mesh *fw_read_mesh(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    return fw_read_mesh_with(ctx, arena, bytes, NULL);
}

fw_mesh *fw_read_mesh_with(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions) {
    if (bytes.size == 0) {
        fw_set_error(ctx, FW_ERROR_INVALID_FILE, "the file is empty");
        return NULL;
    }
    fw_format format = fw_detect_format(bytes);
    fw_mesh *mesh = fw_is_gltf_format(format) ? fw_gltf_read(ctx, arena, bytes, companions)
                                              : CODECS[format].read(ctx, arena, bytes);
    if (!mesh) {
        fw_explain_foreign_file(ctx, bytes);
        return NULL;
    }
    if (format == FW_FORMAT_GLB && fw_gltf_is_vrm(mesh)) {
        fw_mesh_file *file = copy_file(ctx, arena, mesh);
        if (!file)
            return NULL;
        file->format = FW_FORMAT_VRM;
    }
    return mesh->file->library_count == 0 || read_materials(ctx, arena, mesh, companions) ? mesh : NULL;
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

static double resolved_extent(const fw_mesh *mesh, const fw_vec3 *positions) {
    double before = fw_box_diagonal(mesh->bounds);
    double after = fw_box_diagonal(fw_box_around(positions, mesh->vertex_count));
    return before > 0 && after > 0 ? fw_min(before, after) : fw_max(before, after);
}

static void warn_of_losses(fw_context *ctx, const fw_mesh *mesh, fw_format target) {
    const fw_format_info *format = fw_format_info_of(target);
    if (mesh->file && mesh->file->materials && mesh->file->materials->count > 0 && !fw_is_gltf_format(target))
        fw_warn(ctx, "dropped_data", "the MTL's colours and textures are not carried over to %s", format->name);
    if (mesh->file && mesh->file->extras)
        fw_warn(ctx, "dropped_data", "%s are not carried over to %s", mesh->file->extras, format->name);
    if (mesh->shape_count > 0 && !format->holds_shapes)
        fw_warn(ctx, "dropped_data", "%s cannot hold the mesh's %zu shapes", format->name, mesh->shape_count);
}

bool fw_write_mesh(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const codec *format = &CODECS[options->format];
    if (options->shape_count > 0 && !format->info.holds_shapes)
        return fw_fail(ctx, FW_ERROR_INVALID_FIELD, "format %s cannot hold shapes", format->info.name);
    if (!check_format_fits(ctx, mesh, options->format))
        return false;
    fw_mesh_output output = {
        .mesh = mesh,
        .format = options->format == FW_FORMAT_VRM ? FW_FORMAT_GLB : options->format,
        .positions = options->positions ? options->positions : mesh->positions,
        .normals = options->normals == FW_NORMALS_DROP || mesh->normal_count == 0 ? NULL : mesh->normals,
        .normals_mode = options->normals,
        .own_shapes = options->own_shapes ? options->own_shapes : mesh->shapes,
        .added_shapes = options->shapes,
        .added_shape_count = options->shape_count,
        .animation = options->animation,
        .metres_per_unit = fw_metres_per(options->unit),
        .unit_style = fw_number_style_for(1, options->precision),
    };
    if (options->format == FW_FORMAT_F32)
        return format->write(ctx, &output, out);

    output.position_style = fw_number_style_for(resolved_extent(mesh, output.positions), options->precision);
    if (output.normals && options->positions && options->normals == FW_NORMALS_UPDATE) {
        output.normals = fw_follow_normals(ctx, &scratch, mesh, options->positions);
        if (!output.normals)
            return false;
    }
    if (options->positions && !options->own_shapes && mesh->shape_count > 0 && format->info.holds_shapes) {
        output.own_shapes = fw_follow_shapes(ctx, &scratch, mesh, options->positions);
        if (!output.own_shapes)
            return false;
    }
    if (mesh->file && format->rewrite && CODECS[mesh->file->format].rewrite == format->rewrite)
        return format->rewrite(ctx, &output, out) && fw_buffer_check(ctx, out);
    warn_of_losses(ctx, mesh, options->format);
    fw_mesh followed = *mesh;
    followed.shapes = (fw_shape *)output.own_shapes;
    output.mesh = &followed;
    return format->write(ctx, &output, out) && fw_buffer_check(ctx, out);
}
