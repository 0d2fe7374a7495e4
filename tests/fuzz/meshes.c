/* Mesh files. An input is a file as it is; its size picks the options for writing it. */
#include "formats/shape_list.h"
#include "fuzz.h"

static void check_faces(fw_context *ctx, const fw_mesh *mesh) {
    REQUIRE(mesh->face_starts[0] == 0 && mesh->face_starts[mesh->face_count] == mesh->corner_count);
    for (size_t f = 0; f < mesh->face_count; f++)
        REQUIRE(mesh->face_starts[f + 1] >= mesh->face_starts[f] + 3);
    for (size_t c = 0; c < mesh->corner_count; c++) {
        uint32_t uv = fw_mesh_corner_uv(mesh, c), normal = fw_mesh_corner_normal(mesh, c);
        REQUIRE(mesh->corners[c] < mesh->vertex_count);
        REQUIRE(uv == FW_NONE || uv < mesh->uv_count);
        REQUIRE(normal == FW_NONE || normal < mesh->normal_count);
    }
    for (const fw_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++)
        REQUIRE(fuzz_is_utf8(group->name) && group->first_face + group->face_count <= mesh->face_count);
}

static void check_shape(fw_context *ctx, const fw_shape *shape, size_t vertex_count) {
    REQUIRE(fuzz_is_utf8(shape->name));
    for (size_t i = 0; i < shape->count; i++) {
        REQUIRE(shape->vertices[i] < vertex_count && (i == 0 || shape->vertices[i] > shape->vertices[i - 1]));
        REQUIRE(isfinite(fw_length(shape->deltas[i])));
    }
}

/* What mesh.h promises. */
static void check_mesh(fw_context *ctx, const fw_mesh *mesh) {
    REQUIRE(mesh->vertex_count > 0 && mesh->vertex_count <= ctx->limits.vertices);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        REQUIRE(fw_is_in_range(mesh->positions[v]) && fw_box_distance2(&mesh->bounds, mesh->positions[v]) == 0);
        for (size_t k = 0; mesh->colors && k < 4; k++)
            REQUIRE(isfinite(mesh->colors[v].rgba[k]));
    }
    for (size_t i = 0; i < mesh->uv_count; i++)
        REQUIRE(isfinite(mesh->uvs[i].u) && isfinite(mesh->uvs[i].v));
    for (size_t i = 0; i < mesh->normal_count; i++)
        REQUIRE(isfinite(fw_length(mesh->normals[i])));
    for (size_t i = 0; i < mesh->shape_count; i++)
        check_shape(ctx, &mesh->shapes[i], mesh->vertex_count);
    check_faces(ctx, mesh);
}

const fw_mesh *fuzz_read_back(fw_context *ctx, fw_arena *arena, fw_bytes file, fw_format format) {
    file = fuzz_exact_copy(ctx, arena, file);
    fw_context unlimited;
    ctx = &unlimited;
    fw_context_init(ctx);
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, file);
    REQUIRE(mesh && (mesh->file->format == format || (mesh->file->format == FW_FORMAT_VRM && format == FW_FORMAT_GLB)));
    check_mesh(ctx, mesh);
    return mesh;
}

/* Within what a float or seven digits hold. */
static void check_positions(fw_context *ctx, const fw_mesh *written, const fw_mesh *mesh, const fw_vec3 *expected) {
    double reach = fw_max(fw_length(mesh->bounds.min), fw_length(mesh->bounds.max));
    for (size_t v = 0; v < mesh->vertex_count; v++)
        REQUIRE(fw_distance(written->positions[v], expected[v]) <= 1e-5 * reach + 1e-6);
}

static void write_and_read(fw_context *ctx, const fw_mesh *mesh, const fw_write_options *options) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(out, ctx);
    fw_format from = mesh->file->format, to = options->format;
    if (!fuzz_outcome(ctx, fw_write_mesh(ctx, mesh, options, &out)))
        return;
    const fw_mesh *written = fuzz_read_back(ctx, &scratch, fw_buffer_bytes(&out), to);
    REQUIRE(fw_mesh_triangle_count(written) == fw_mesh_triangle_count(mesh));
    if (to == FW_FORMAT_STL)
        REQUIRE(written->vertex_count == 3 * fw_mesh_triangle_count(mesh));
    else if (fw_is_gltf_format(to) && !fw_is_gltf_format(from))
        REQUIRE(written->vertex_count >= mesh->vertex_count); /* seams add copies */
    else
        REQUIRE(written->vertex_count == mesh->vertex_count);
    /* A scene's transforms can magnify the rounding without bound, and glTF's primitives renumber the vertices. */
    bool is_transformed =
        from == FW_FORMAT_FBX ? to == from || fw_is_gltf_format(to) : to == FW_FORMAT_FBX && mesh->joint_count > 0;
    if (!is_transformed && !(fw_is_gltf_format(to) && (fw_is_gltf_format(from) || mesh->group_count > 0)) &&
        (to != FW_FORMAT_STL || from == to))
        check_positions(ctx, written, mesh, options->positions ? options->positions : mesh->positions);
    if (options->shape_count > 0)
        REQUIRE(fw_mesh_find_shape(ctx, written, options->shapes[0].name));
}

/* Halfway to the origin or to the next vertex, which keeps them in range. Every fourth stays. */
static fw_vec3 *moved_positions(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh) {
    fw_vec3 *moved = FW_NEW(ctx, arena, fw_vec3, mesh->vertex_count);
    REQUIRE(moved);
    for (size_t v = 0; v < mesh->vertex_count; v++) {
        fw_vec3 goal = v % 2 ? mesh->positions[(v + 1) % mesh->vertex_count] : (fw_vec3){0};
        moved[v] = v % 4 == 3 ? mesh->positions[v] : fw_scale(fw_add(mesh->positions[v], goal), 0.5);
    }
    return moved;
}

/* Such bytes make a file binary only near its start, and numbers of another length can bring them there. */
static bool is_text_with_binary_bytes(const fw_mesh_file *file) {
    bool is_text = file->format == FW_FORMAT_OBJ || (file->format == FW_FORMAT_STL && file->layout);
    for (size_t i = 0; is_text && i < file->bytes.size; i++)
        if ((unsigned char)file->bytes.data[i] < '\t')
            return true;
    return false;
}

/* Adds a shape, and then puts that ahead of the mesh's last, under a new name, and drops the others. */
static void change_shapes(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *deltas,
                          bool is_animated) {
    FW_SCOPED_BUFFER(out, ctx);
    fw_format format = mesh->file->format == FW_FORMAT_FBX ? FW_FORMAT_FBX : FW_FORMAT_GLB;
    fw_shape shape;
    if (!fuzz_outcome(ctx, fw_shape_from_deltas(ctx, arena, "smile", deltas, mesh->vertex_count, &shape)))
        return;
    fw_shape_animation animation = {"take1", 2, 0, 30, .weights = (const double[]){0, 1}};
    write_and_read(
        ctx, mesh,
        &(fw_write_options){
            .format = format, .shapes = &shape, .shape_count = 1, .animation = is_animated ? &animation : NULL});

    const fw_listed_shape list[] = {{"new", FW_NONE, &shape}, {"last", (uint32_t)mesh->shape_count - 1, NULL}};
    if (mesh->shape_count > 0 &&
        fuzz_outcome(ctx, fw_write_shape_list(ctx, mesh, &(fw_write_options){.format = format}, list, 2, &out)))
        REQUIRE(fuzz_read_back(ctx, arena, fw_buffer_bytes(&out), format)->shape_count == 2);
}

bool fuzz_mesh(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    const fw_mesh *mesh = fw_read_mesh(ctx, arena, input);
    if (!fuzz_outcome(ctx, mesh))
        return false;
    check_mesh(ctx, mesh);
    fw_vec3 *moved = moved_positions(ctx, arena, mesh);
    fw_write_options options = {.format = mesh->file->format,
                                .positions = moved,
                                .normals = (fw_normals)(input.size % 7 % 3),
                                .precision = input.size % 11 == 0 ? 17 : 0};
    /* Without its normals such a file can be one line, which is refused if it seems to have lost its line ends. */
    bool may_become_one_line =
        options.format == FW_FORMAT_OBJ && mesh->vertex_count == 1 && options.normals == FW_NORMALS_DROP;
    if (!may_become_one_line && !is_text_with_binary_bytes(mesh->file))
        write_and_read(ctx, mesh, &options);
    options.format = (fw_format)((options.format + 1 + input.size % (FW_FORMAT_F32 - 1)) % FW_FORMAT_F32);
    write_and_read(ctx, mesh, &options);
    if (mesh->file->format != FW_FORMAT_FBX && input.size % 3 == 0) {
        options.format = FW_FORMAT_FBX;
        write_and_read(ctx, mesh, &options);
    }
    if (fw_format_info_of(mesh->file->format)->holds_animation && input.size % 2)
        change_shapes(ctx, arena, mesh, moved, input.size % 4 == 1);
    return true;
}

bool fuzz_fbx(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    return fw_detect_format(input) == FW_FORMAT_FBX && fuzz_mesh(ctx, arena, input);
}

bool fuzz_obj(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    return fw_detect_format(input) == FW_FORMAT_OBJ && fuzz_mesh(ctx, arena, input);
}

bool fuzz_gltf(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    return fw_is_gltf_format(fw_detect_format(input)) && fuzz_mesh(ctx, arena, input);
}

bool fuzz_ply_stl(fw_context *ctx, fw_arena *arena, fw_bytes input) {
    fw_format format = fw_detect_format(input);
    return (format == FW_FORMAT_PLY || format == FW_FORMAT_STL) && fuzz_mesh(ctx, arena, input);
}
