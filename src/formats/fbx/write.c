/* A new FBX, with the mesh's own numbers, its vertices in their order, and y up. Shapes are then added as to any other.
 */
#include "facewarp/version.h"
#include "formats/fbx/binary.h"
#include "formats/fbx/channels.h"
#include "formats/fbx/fbx.h"
#include "formats/fbx/file.h"
#include "formats/fbx/geometry.h"
#include "formats/fbx/materials.h"
#include "formats/fbx/take.h"
#include "mesh/smooth_normals.h"

/* FBX 2014, which every importer reads. */
#define VERSION 7400
#define CREATOR "facewarp " FW_VERSION
#define DOCUMENT_ID 100000

typedef struct named_integer {
    const char *name;
    int value;
} named_integer;

/* The time is fixed, so that one mesh always gives the same bytes. */
static void add_header(fw_fbx_tree *tree) {
    static const named_integer STAMP[] = {{"Version", 1000}, {"Year", 1970}, {"Month", 1},  {"Day", 1},
                                          {"Hour", 10},      {"Minute", 0},  {"Second", 0}, {"Millisecond", 0}};
    fw_fbx_record *header = fw_fbx_add(tree, &tree->root, "FBXHeaderExtension", "");
    fw_fbx_add(tree, header, "FBXHeaderVersion", "I", 1003);
    fw_fbx_add(tree, header, "FBXVersion", "I", VERSION);
    fw_fbx_add(tree, header, "EncryptionType", "I", 0);
    fw_fbx_record *stamp = fw_fbx_add(tree, header, "CreationTimeStamp", "");
    for (size_t i = 0; i < FW_LENGTH(STAMP); i++)
        fw_fbx_add(tree, stamp, STAMP[i].name, "I", STAMP[i].value);
    fw_fbx_add(tree, header, "Creator", "S", CREATOR);
    fw_fbx_record *info = fw_fbx_add(tree, header, "SceneInfo", "NS", "GlobalInfo", "SceneInfo", "UserData");
    fw_fbx_add(tree, info, "Type", "S", "UserData");
    fw_fbx_add(tree, info, "Version", "I", 100);
    fw_fbx_add_file_id(tree);
    fw_fbx_add(tree, &tree->root, "Creator", "S", CREATOR);
}

static void add_settings(fw_fbx_tree *tree, double metres_per_unit) {
    static const named_integer AXES[] = {{"UpAxis", 1},         {"UpAxisSign", 1},        {"FrontAxis", 2},
                                         {"FrontAxisSign", 1},  {"CoordAxis", 0},         {"CoordAxisSign", 1},
                                         {"OriginalUpAxis", 1}, {"OriginalUpAxisSign", 1}};
    fw_fbx_record *settings = fw_fbx_add(tree, &tree->root, "GlobalSettings", "");
    fw_fbx_add(tree, settings, "Version", "I", 1000);
    for (size_t i = 0; i < FW_LENGTH(AXES); i++)
        fw_fbx_put_integer(tree, settings, AXES[i].name, "int", AXES[i].value);
    fw_fbx_put_number(tree, settings, "UnitScaleFactor", "", 100 * metres_per_unit);
    fw_fbx_put_number(tree, settings, "OriginalUnitScaleFactor", "", 100 * metres_per_unit);
}

static void add_sections(fw_fbx_tree *tree) {
    fw_fbx_record *documents = fw_fbx_add(tree, &tree->root, "Documents", "");
    fw_fbx_add(tree, documents, "Count", "I", 1);
    fw_fbx_record *document = fw_fbx_add(tree, documents, "Document", "LSS", (int64_t)DOCUMENT_ID, "", "Scene");
    fw_fbx_ensure_property(tree, document, "SourceObject", "object", "", "");
    fw_fbx_put_string(tree, document, "ActiveAnimStackName", "");
    fw_fbx_add(tree, document, "RootNode", "L", (int64_t)0);
    fw_fbx_record *references = fw_fbx_add(tree, &tree->root, "References", "");
    if (references)
        references->has_block = true;

    fw_fbx_record *definitions = fw_fbx_add(tree, &tree->root, "Definitions", "");
    fw_fbx_add(tree, definitions, "Version", "I", 100);
    fw_fbx_add(tree, definitions, "Count", "I", 1);
    fw_fbx_add(tree, fw_fbx_add(tree, definitions, "ObjectType", "S", "GlobalSettings"), "Count", "I", 1);
    fw_fbx_add(tree, &tree->root, "Objects", "");
    fw_fbx_add(tree, &tree->root, "Connections", "");
    fw_fbx_add(tree, fw_fbx_add(tree, &tree->root, "Takes", ""), "Current", "S", "");
}

/* Faces without normals get smooth ones. */
static const fw_vec3 *corner_normals(fw_context *ctx, fw_arena *arena, const fw_mesh_output *output) {
    const fw_mesh *mesh = output->mesh;
    fw_vec3 *normals = FW_NEW(ctx, arena, fw_vec3, mesh->corner_count);
    const fw_vec3 *smooth = NULL;
    for (size_t c = 0; normals && c < mesh->corner_count; c++) {
        uint32_t own = fw_mesh_corner_normal(mesh, c);
        if (output->normals && own != FW_NONE)
            normals[c] = fw_normalize(output->normals[own]);
        if (fw_length2(normals[c]) > 0)
            continue;
        if (!smooth)
            smooth = fw_smooth_normals(ctx, arena, mesh, output->positions,
                                       mesh->file ? mesh->file->smoothing_groups : NULL);
        if (!smooth)
            return NULL;
        normals[c] = fw_length2(smooth[c]) > 0 ? fw_normalize(smooth[c]) : fw_vec(0, 0, 1);
    }
    return normals;
}

/* If any face has a material, those without get a plain one. */
static bool add_materials(fw_fbx_builder *builder, fw_arena *arena) {
    fw_context *ctx = builder->document->tree->ctx;
    const fw_mesh *mesh = builder->output->mesh;
    fw_palette palette;
    if (!fw_choose_materials(ctx, arena, mesh, &palette))
        return false;
    builder->numbers = fw_arena_unset_indices(ctx, arena, fw_max_size(mesh->uv_count, palette.count) + 1);
    if (!builder->numbers || palette.count == 0)
        return builder->numbers != NULL;
    uint32_t *of_face = fw_face_materials(ctx, arena, mesh, &palette);
    int64_t *ids = FW_NEW(ctx, arena, int64_t, palette.count + 1);
    if (!of_face || !ids || !fw_list_images(ctx, arena, &palette) ||
        !fw_fbx_add_materials(builder->document, &palette, ids))
        return false;

    bool needs_plain = false;
    for (size_t face = 0; face < mesh->face_count; face++) {
        needs_plain |= of_face[face] == FW_NONE;
        of_face[face] = (uint32_t)fw_min_size(of_face[face], palette.count);
    }
    builder->face_materials = of_face;
    builder->material_ids = ids;
    fw_material plain = fw_plain_material(mesh);
    plain.name = "default";
    return !needs_plain ||
           fw_fbx_add_materials(builder->document, &(fw_palette){.count = 1, .materials = &plain}, ids + palette.count);
}

/* Makes the groups of a kind into parts, if they follow each other in faces and in vertices. Returns how many, or 0. */
static size_t divide(const fw_mesh *mesh, fw_group_kind kind, fw_fbx_part *parts) {
    size_t count = 0, face_end = 0, vertex_end = 0;
    for (const fw_group *group = mesh->groups; group < mesh->groups + mesh->group_count; group++) {
        if (group->kind != kind || group->face_count == 0)
            continue;
        if (group->first_face != face_end)
            return 0;
        face_end += group->face_count;
        size_t low = SIZE_MAX, high = 0;
        for (size_t c = mesh->face_starts[group->first_face]; c < mesh->face_starts[face_end]; c++) {
            low = fw_min_size(low, mesh->corners[c]);
            high = fw_max_size(high, mesh->corners[c]);
        }
        if (low < vertex_end)
            return 0;
        vertex_end = high + 1;
        parts[count] = (fw_fbx_part){group->name, group->first_face, group->face_count, count > 0 ? low : 0, 0};
        count++;
    }
    for (size_t p = 0; p < count; p++)
        parts[p].vertex_count =
            (p + 1 < count ? parts[p + 1].first_vertex : mesh->vertex_count) - parts[p].first_vertex;
    return face_end == mesh->face_count ? count : 0;
}

static bool add_parts(const fw_fbx_builder *builder, fw_arena *arena) {
    fw_context *ctx = builder->document->tree->ctx;
    const fw_mesh *mesh = builder->output->mesh;
    fw_fbx_part *parts = FW_NEW(ctx, arena, fw_fbx_part, mesh->group_count + 1);
    if (!parts)
        return false;
    size_t count = divide(mesh, FW_GROUP_OBJECT, parts);
    count = count > 0 ? count : divide(mesh, FW_GROUP_PLAIN, parts);
    for (size_t g = 0; count == 0 && g < mesh->group_count; g++)
        if (mesh->groups[g].kind != FW_GROUP_MATERIAL)
            fw_warn(ctx, "dropped_data",
                    "the groups share vertices or faces, so the FBX has one model without their names");
    if (count == 0)
        parts[count++] = (fw_fbx_part){"mesh", 0, mesh->face_count, 0, mesh->vertex_count};

    for (size_t p = 0; p < count; p++)
        if (!fw_fbx_add_part(builder, &parts[p]))
            return false;
    return true;
}

/* The mesh's own shapes first, and then the new ones, which may replace them. */
static bool add_shapes(fw_fbx_tree *tree, const fw_shape *shapes, size_t count) {
    if (count == 0)
        return true;
    fw_fbx_scene *scene = fw_fbx_survey(tree);
    const bool *takes_shapes = scene ? fw_fbx_choose_takers(scene, shapes, count) : NULL;
    return takes_shapes && fw_fbx_add_shapes(scene, takes_shapes, shapes, count, NULL);
}

bool fw_fbx_write(fw_context *ctx, const fw_mesh_output *output, fw_buffer *out) {
    FW_SCOPED_ARENA(scratch);
    const fw_mesh *mesh = output->mesh;
    fw_fbx_tree tree = {.ctx = ctx, .arena = &scratch, .syntax = FW_FBX_LITTLE_ENDIAN, .version = VERSION};
    add_header(&tree);
    add_settings(&tree, output->metres_per_unit);
    add_sections(&tree);

    fw_fbx_document document;
    fw_fbx_builder builder = {.document = &document, .output = output};
    if (output->normals_mode != FW_NORMALS_DROP) {
        builder.normals = corner_normals(ctx, &scratch, output);
        if (!builder.normals)
            return false;
    }
    return fw_fbx_index_objects(&tree, &document) && add_materials(&builder, &scratch) &&
           (mesh->joint_count == 0 || fw_fbx_add_skeleton(&document, mesh, output->positions, &builder.skeleton)) &&
           add_parts(&builder, &scratch) && add_shapes(&tree, mesh->shapes, mesh->shape_count) &&
           add_shapes(&tree, output->added_shapes, output->added_shape_count) &&
           (!output->animation || fw_fbx_add_take(&tree, output->animation)) && fw_fbx_save(&tree, out);
}
