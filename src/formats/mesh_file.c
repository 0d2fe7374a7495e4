#include "formats/mesh_file.h"

#include "base/text.h"
#include "formats/f32.h"
#include "formats/fbx/fbx.h"
#include "formats/foreign.h"
#include "formats/gltf/gltf.h"
#include "formats/json/mesh.h"
#include "formats/json/reader.h"
#include "formats/obj/mtl.h"
#include "formats/obj/obj.h"
#include "formats/ply/ply.h"
#include "formats/stl/stl.h"
#include "mesh/follow_shapes.h"
#include "mesh/normals.h"
#include "mesh/stretch.h"

typedef struct codec {
    fw_format_info info;
    bool (*recognises)(fw_bytes bytes); /* no two formats take the same bytes */
    /* A readable format has one of these two. */
    fw_mesh *(*read)(fw_context *ctx, fw_arena *arena, fw_bytes bytes);
    fw_mesh *(*read_with)(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions);
    /* Patches the file that the mesh came from. NULL if `write` loses nothing. */
    bool (*rewrite)(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
    bool (*write)(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out);
    /* Drops, reorders and renames the shapes of the file that the mesh came from. For those that rewrite shapes. */
    bool (*arrange)(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                    fw_buffer *out);
} codec;

/* A binary STL's header is free text, so its size decides unless the file has another format's signature. */
static bool is_stl(fw_bytes bytes) {
    return !fw_is_glb(bytes) && !fw_is_ply(bytes) && !fw_is_fbx(bytes) && fw_is_stl(bytes);
}

static bool is_json(fw_bytes bytes) {
    return fw_starts_with(fw_json_start(bytes), "{") && !fw_is_stl(bytes);
}

static bool is_gltf(fw_bytes bytes) {
    return is_json(bytes) && fw_is_gltf_text(bytes);
}

static bool is_json_mesh(fw_bytes bytes) {
    return is_json(bytes) && !fw_is_gltf_text(bytes);
}

#define SUFFIXES(...)                                                                                                  \
    .suffixes = (const char *const[]) {                                                                                \
        __VA_ARGS__, NULL                                                                                              \
    }
#define READABLE .is_readable = true
#define SHAPES .holds_shapes = true
#define ANIMATION .holds_animation = true
#define RIG .holds_rig = true

/* clang-format off */
static const codec CODECS[FW_FORMAT_COUNT] = {
    [FW_FORMAT_OBJ] = {{"obj", "model/obj", SUFFIXES("obj"), READABLE},
        .read = fw_obj_read, .rewrite = fw_obj_rewrite, .write = fw_obj_write},
    [FW_FORMAT_JSON] = {{"json", "application/json", SUFFIXES("json"), READABLE, SHAPES},
        is_json_mesh, .read = fw_json_mesh_read, .write = fw_json_mesh_write},
    [FW_FORMAT_GLB] = {{"glb", "model/gltf-binary", SUFFIXES("glb"), READABLE, SHAPES, ANIMATION, RIG},
        fw_is_glb, .read_with = fw_gltf_read, .rewrite = fw_gltf_rewrite, .write = fw_gltf_write,
        .arrange = fw_gltf_arrange},
    [FW_FORMAT_GLTF] = {{"gltf", "model/gltf+json", SUFFIXES("gltf"), READABLE, SHAPES, ANIMATION, RIG},
        is_gltf, .read_with = fw_gltf_read, .rewrite = fw_gltf_rewrite, .write = fw_gltf_write,
        .arrange = fw_gltf_arrange},
    [FW_FORMAT_PLY] = {{"ply", "model/ply", SUFFIXES("ply"), READABLE},
        fw_is_ply, .read = fw_ply_read, .rewrite = fw_ply_rewrite, .write = fw_ply_write},
    [FW_FORMAT_STL] = {{"stl", "model/stl", SUFFIXES("stl"), READABLE},
        is_stl, .read = fw_stl_read, .rewrite = fw_stl_rewrite, .write = fw_stl_write},
    [FW_FORMAT_F32] = {{"f32", "application/octet-stream", SUFFIXES("f32")},
        .write = fw_f32_write},
    [FW_FORMAT_VRM] = {{"vrm", "model/gltf-binary", SUFFIXES("vrm"), READABLE, SHAPES, ANIMATION, RIG},
        .rewrite = fw_gltf_rewrite, .arrange = fw_gltf_arrange},
    [FW_FORMAT_FBX] = {{"fbx", "model/x-fbx", SUFFIXES("fbx"), READABLE, SHAPES, ANIMATION, RIG},
        fw_is_fbx, .read = fw_fbx_read, .rewrite = fw_fbx_rewrite, .write = fw_fbx_write,
        .arrange = fw_fbx_arrange},
};
/* clang-format on */

const char *const FW_NORMALS_NAMES[] = {
    [FW_NORMALS_UPDATE] = "update", [FW_NORMALS_KEEP] = "keep", [FW_NORMALS_DROP] = "drop", NULL};

const fw_format_info *fw_format_info_of(fw_format format) {
    return &CODECS[format].info;
}

fw_format fw_detect_format(fw_bytes bytes) {
    fw_text_peek room;
    bytes = is_stl(bytes) ? bytes : fw_peek_at_text(bytes, &room);
    for (fw_format format = 0; format < FW_FORMAT_COUNT; format++)
        if (CODECS[format].recognises && CODECS[format].recognises(bytes))
            return format;
    /* OBJ has no signature, so it is what remains. */
    return FW_FORMAT_OBJ;
}

bool fw_is_gltf_format(fw_format format) {
    return format == FW_FORMAT_GLB || format == FW_FORMAT_GLTF || format == FW_FORMAT_VRM;
}

double fw_mesh_metres_per_unit(const fw_mesh *mesh, fw_unit unstated) {
    return mesh->file && mesh->file->metres_per_unit > 0 ? mesh->file->metres_per_unit : fw_metres_per(unstated);
}

static bool check_format_fits(fw_context *ctx, const fw_mesh *mesh, fw_format format) {
    return format != FW_FORMAT_VRM || (mesh->file && fw_is_gltf_format(mesh->file->format) && fw_gltf_is_vrm(mesh)) ||
           fw_fail(ctx, FW_ERROR_INVALID_FIELD,
                   "format vrm needs a mesh that is a VRM, with its humanoid bones and licence; this one is not, so "
                   "ask for glb");
}

/* Has the mesh refer to a copy of its file's notes, which the caller may change. */
static fw_mesh_file *copy_file(fw_context *ctx, fw_arena *arena, fw_mesh *mesh) {
    fw_mesh_file *file = FW_NEW(ctx, arena, fw_mesh_file, 1);
    if (file)
        *file = *mesh->file;
    mesh->file = file;
    return file;
}

const fw_mesh *fw_with_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                 const fw_companions *companions) {
    /* An OBJ names its libraries, and an FBX its images. */
    const fw_materials *materials = NULL;
    if (mesh->file && mesh->file->library_count > 0)
        materials = fw_mtl_read(ctx, arena, mesh->file->libraries, mesh->file->library_count, companions);
    else if (mesh->file && mesh->file->materials && companions)
        materials = fw_with_images(ctx, arena, mesh->file->materials, companions);
    else
        return mesh;
    if (!materials || materials == mesh->file->materials)
        return materials ? mesh : NULL;

    fw_mesh *copy = FW_NEW(ctx, arena, fw_mesh, 1);
    if (!copy)
        return NULL;
    *copy = *mesh;
    fw_mesh_file *file = copy_file(ctx, arena, copy);
    if (file)
        file->materials = materials;
    return file ? copy : NULL;
}

fw_mesh *fw_read_mesh(fw_context *ctx, fw_arena *arena, fw_bytes bytes) {
    return fw_read_mesh_with(ctx, arena, bytes, NULL);
}

fw_mesh *fw_read_mesh_with(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions) {
    /* A binary STL's header may begin with anything, a byte order mark too. */
    if (!fw_is_stl(bytes) && !fw_decode_text(ctx, arena, &bytes))
        return NULL;
    if (bytes.size == 0) {
        fw_set_error(ctx, FW_ERROR_INVALID_FILE, "the file is empty");
        return NULL;
    }
    fw_format format = fw_detect_format(bytes);
    fw_mesh *mesh = CODECS[format].read_with ? CODECS[format].read_with(ctx, arena, bytes, companions)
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
    return (fw_mesh *)fw_with_materials(ctx, arena, mesh, companions);
}

static double resolved_extent(const fw_mesh *mesh, const fw_vec3 *positions) {
    double before = fw_box_diagonal(mesh->bounds);
    double after = fw_box_diagonal(fw_box_around(positions, mesh->vertex_count));
    return before > 0 && after > 0 ? fw_min(before, after) : fw_max(before, after);
}

static void warn_of_losses(fw_context *ctx, const fw_mesh *mesh, fw_format target) {
    const fw_format_info *format = fw_format_info_of(target);
    const fw_mesh_file *file = mesh->file ? mesh->file : &(fw_mesh_file){0};
    const char *extras = format->holds_rig && file->extras_beyond_rig ? file->extras_beyond_rig : file->extras;
    if (file->library_count > 0 && file->materials && file->materials->count > 0 && !format->holds_rig)
        fw_warn(ctx, "dropped_data", "the MTL's colours and textures are not carried over to %s", format->name);
    if (extras && extras[0])
        fw_warn(ctx, "dropped_data", "%s are not carried over to %s", extras, format->name);
    if (mesh->shape_count > 0 && !format->holds_shapes)
        fw_warn(ctx, "dropped_data", "%s cannot hold the mesh's %zu shapes", format->name, mesh->shape_count);
}

static bool is_rewritten(const fw_mesh *mesh, const codec *format) {
    return mesh->file && format->rewrite && CODECS[mesh->file->format].rewrite == format->rewrite;
}

/* The animation with the names of its shapes. */
static const fw_shape_animation *name_columns(fw_context *ctx, fw_arena *arena, const fw_write_options *options) {
    if (options->animation->shape_names)
        return options->animation;
    fw_shape_animation *animation = FW_NEW(ctx, arena, fw_shape_animation, 1);
    const char **names = animation ? FW_NEW(ctx, arena, const char *, options->shape_count) : NULL;
    if (!names)
        return NULL;
    for (size_t s = 0; s < options->shape_count; s++)
        names[s] = options->shapes[s].name;
    *animation = *options->animation;
    animation->shape_names = names;
    animation->shape_count = options->shape_count;
    return animation;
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
        .animation = options->animation ? name_columns(ctx, &scratch, options) : NULL,
        .fills_expressions = options->fills_expressions,
        .metres_per_unit = fw_mesh_metres_per_unit(mesh, options->unit),
        .to_y_up = mesh->file && mesh->file->to_y_up ? *mesh->file->to_y_up : fw_mat3_identity(),
        .unit_style = fw_number_style_for(1, options->precision),
        .drops_compression = options->drops_compression,
        .is_sparse = options->is_sparse,
    };
    if (options->animation && !output.animation)
        return false;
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
    if (is_rewritten(mesh, format))
        return format->rewrite(ctx, &output, out) && fw_buffer_check(ctx, out);
    warn_of_losses(ctx, mesh, options->format);
    fw_mesh followed = *mesh;
    followed.shapes = (fw_shape *)output.own_shapes;
    output.mesh = &followed;
    return format->write(ctx, &output, out) && fw_buffer_check(ctx, out);
}

bool fw_keeps_its_file(const fw_mesh *mesh, fw_format format) {
    return is_rewritten(mesh, &CODECS[format]);
}

bool fw_arrange_shapes(fw_context *ctx, const fw_mesh *mesh, fw_format format, const fw_kept_shape *kept, size_t count,
                       fw_buffer *out) {
    return check_format_fits(ctx, mesh, format) && CODECS[format].arrange(ctx, mesh, format, kept, count, out) &&
           fw_buffer_check(ctx, out);
}
