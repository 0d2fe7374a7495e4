#include "base/text.h"
#include "formats/gltf/color.h"
#include "formats/gltf/gltf.h"
#include "formats/gltf/open.h"
#include "formats/gltf/read_materials.h"

typedef enum attribute {
    NORMAL,
    TEXCOORD,
    COLOR,
    ATTRIBUTE_COUNT
} attribute;

static const char *const ATTRIBUTE_NAMES[ATTRIBUTE_COUNT] = {"NORMAL", "TEXCOORD_0", "COLOR_0"};

/* Marks the corners of primitives that lack an attribute, if some do. */
static bool mark_gaps(fw_context *ctx, fw_arena *arena, const fw_gltf_scene *scene, const fw_mesh *mesh, attribute kind,
                      uint32_t **indices) {
    for (size_t i = 0; i < scene->instance_count; i++) {
        for (size_t p = 0; p < scene->instances[i].primitive_count; p++) {
            const fw_gltf_primitive *primitive = &scene->instances[i].primitives[p];
            if (primitive->face_count == 0 ||
                fw_gltf_attribute(primitive->json->node, ATTRIBUTE_NAMES[kind]) != FW_NONE)
                continue;
            if (!*indices) {
                *indices = FW_NEW_UNSET(ctx, arena, uint32_t, mesh->corner_count);
                if (!*indices)
                    return false;
                memcpy(*indices, mesh->corners, mesh->corner_count * sizeof **indices);
            }
            memset(*indices + 3 * primitive->first_face, 0xff, 3 * primitive->face_count * sizeof **indices);
        }
    }
    return true;
}

static bool make_room(fw_context *ctx, fw_arena *arena, fw_mesh *mesh, attribute kind) {
    size_t count = mesh->vertex_count;
    if (kind == NORMAL && !mesh->normals) {
        mesh->normal_count = count;
        mesh->normals = FW_NEW(ctx, arena, fw_vec3, count);
    } else if (kind == TEXCOORD && !mesh->uvs) {
        mesh->uv_count = count;
        mesh->uvs = FW_NEW(ctx, arena, fw_uv, count);
    } else if (kind == COLOR && !mesh->colors) {
        mesh->colors = FW_NEW(ctx, arena, fw_color, count);
        for (size_t v = 0; mesh->colors && v < count; v++)
            mesh->colors[v] = (fw_color){{1, 1, 1, 1}};
    }
    return kind == NORMAL ? mesh->normals != NULL : kind == TEXCOORD ? mesh->uvs != NULL : mesh->colors != NULL;
}

static void store_attribute(fw_mesh *mesh, attribute kind, const fw_gltf_block *block, size_t v, const double *value,
                            size_t width) {
    size_t vertex = block->first + v;
    if (kind == NORMAL) {
        fw_vec3 normal = fw_mat3_carry_normal(fw_gltf_to_world(block, v), fw_vec(value[0], value[1], value[2]));
        mesh->normals[vertex] = fw_is_in_range(normal) ? normal : (fw_vec3){0};
    } else if (kind == TEXCOORD) {
        mesh->uvs[vertex] = (fw_uv){value[0], 1 - value[1]};
    } else {
        for (size_t k = 0; k < width; k++) {
            double level = fw_clamp(value[k], 0, 1);
            mesh->colors[vertex].rgba[k] = (float)(k < 3 ? fw_srgb_from_linear(level) : level);
        }
    }
}

static void get_pair(const cJSON *owner, const char *key, double pair[2]) {
    for (int k = 0; k < 2; k++) {
        const cJSON *number = cJSON_GetArrayItem(fw_gltf_get(owner, key), k);
        if (cJSON_IsNumber(number) && fabs(number->valuedouble) <= FW_MAX_COORDINATE)
            pair[k] = number->valuedouble;
    }
}

/* Packers put the range of quantized UVs into the material's texture transform. */
static void restore_uv_range(const fw_gltf_document *document, const cJSON *primitive, uint32_t accessor, double *uvs,
                             size_t count) {
    uint32_t index = fw_gltf_index(primitive, "material");
    if (index == FW_NONE || fw_gltf_index(document->accessors.items[accessor].node, "componentType") == FW_GLTF_FLOAT)
        return;
    const cJSON *material = document->materials.items[index].node;
    const cJSON *texture = fw_gltf_get(fw_gltf_get(material, "pbrMetallicRoughness"), "baseColorTexture");
    texture = texture ? texture : fw_gltf_get(material, "normalTexture");
    const cJSON *transform = fw_gltf_get(fw_gltf_get(texture, "extensions"), "KHR_texture_transform");
    if (cJSON_GetNumberValue(fw_gltf_get(texture, "texCoord")) > 0)
        return;
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    get_pair(transform, "offset", offset);
    get_pair(transform, "scale", scale);
    for (size_t i = 0; i < 2 * count; i++)
        uvs[i] = fw_clamp(offset[i % 2] + scale[i % 2] * uvs[i], -FW_MAX_COORDINATE, FW_MAX_COORDINATE);
}

/* A block's first primitive speaks for all its vertices, and a later one for those that it draws. */
static bool read_attribute(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_primitive *primitive,
                           attribute kind, fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_block *block = primitive->block;
    uint32_t accessor = fw_gltf_attribute(primitive->json->node, ATTRIBUTE_NAMES[kind]);
    bool is_first = block->primitive == primitive->json->node;
    if (accessor == FW_NONE || (!is_first && accessor == fw_gltf_attribute(block->primitive, ATTRIBUTE_NAMES[kind])))
        return true;
    size_t width = kind == TEXCOORD ? 2 : kind == COLOR && fw_gltf_width(decoder->document, accessor) == 4 ? 4 : 3;
    double *values = fw_gltf_decode(decoder, &scratch, accessor, block->count, width);
    if (!values || !make_room(decoder->ctx, arena, mesh, kind))
        return false;
    if (kind == TEXCOORD)
        restore_uv_range(decoder->document, primitive->json->node, accessor, values, block->count);
    for (size_t i = 0; i < (is_first ? block->count : 3 * primitive->face_count); i++) {
        size_t v = is_first ? i : mesh->corners[3 * primitive->first_face + i] - block->first;
        store_attribute(mesh, kind, block, v, values + v * width, width);
    }
    return true;
}

static size_t index_of_corner(size_t mode, size_t face, size_t corner) {
    if (mode == FW_GLTF_TRIANGLE_FAN)
        return corner == 2 ? 0 : face + 1 + corner;
    if (mode == FW_GLTF_TRIANGLE_STRIP)
        return face + (face % 2 && corner > 0 ? 3 - corner : corner);
    return 3 * face + corner;
}

static bool read_faces(fw_gltf_decoder *decoder, const fw_gltf_primitive *primitive, fw_mesh *mesh) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_block *block = primitive->block;
    uint32_t accessor = fw_gltf_index(primitive->json->node, "indices");
    const double *indices =
        accessor == FW_NONE ? NULL : fw_gltf_decode(decoder, &scratch, accessor, primitive->index_count, 1);
    if (accessor != FW_NONE && !indices)
        return false;
    for (size_t i = 0; indices && i < primitive->index_count; i++)
        if (indices[i] < 0 || indices[i] >= (double)block->count)
            return fw_fail(decoder->ctx, FW_ERROR_INVALID_FILE, "%s cites vertex %.0f, but has %zu vertices",
                           fw_json_path_of(primitive->json).text, indices[i], block->count);
    /* A mirroring node turns its faces over. */
    bool is_mirrored = fw_mat3_determinant(block->to_world) < 0;
    for (size_t f = 0; f < primitive->face_count; f++) {
        size_t face = primitive->first_face + f;
        mesh->face_starts[face] = (uint32_t)(3 * face);
        for (size_t k = 0; k < 3; k++) {
            size_t i = index_of_corner(primitive->mode, f, is_mirrored && k > 0 ? 3 - k : k);
            mesh->corners[3 * face + k] = (uint32_t)(block->first + (indices ? (size_t)indices[i] : i));
        }
    }
    return true;
}

static const cJSON *name_of(const fw_gltf_list *list, uint32_t index) {
    return index == FW_NONE ? NULL : fw_gltf_get(list->items[index].node, "name");
}

static void add_group(fw_buffer *groups, const cJSON *name, fw_group_kind kind, size_t first_face, size_t face_count) {
    char *text = cJSON_GetStringValue(name);
    if (!text || !text[0] || face_count == 0)
        return;
    fw_buffer_append(groups, &(fw_group){text, kind, first_face, face_count}, sizeof(fw_group));
}

static bool read_groups(fw_context *ctx, fw_arena *arena, const fw_gltf_scene *scene, fw_mesh *mesh) {
    const fw_gltf_document *document = scene->document;
    FW_SCOPED_BUFFER(groups, ctx);
    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        if (instance->primitive_count == 0)
            continue;
        const fw_gltf_primitive *last = &instance->primitives[instance->primitive_count - 1];
        size_t first = instance->primitives[0].first_face, count = last->first_face + last->face_count - first;
        const cJSON *node_name = name_of(&document->nodes, instance->node);
        const cJSON *mesh_name = name_of(&document->meshes, instance->mesh);
        add_group(&groups, cJSON_IsString(node_name) ? node_name : mesh_name, FW_GROUP_OBJECT, first, count);
        if (cJSON_IsString(node_name) && !cJSON_Compare(node_name, mesh_name, true))
            add_group(&groups, mesh_name, FW_GROUP_PLAIN, first, count);
        for (const fw_gltf_primitive *primitive = instance->primitives; primitive <= last; primitive++) {
            fw_json extras = fw_json_member(primitive->json, "extras");
            fw_json names = fw_json_member(&extras, "groups");
            FW_JSON_EACH (name, &names)
                add_group(&groups, name.node, FW_GROUP_PLAIN, primitive->first_face, primitive->face_count);
            add_group(&groups, name_of(&document->materials, fw_gltf_index(primitive->json->node, "material")),
                      FW_GROUP_MATERIAL, primitive->first_face, primitive->face_count);
        }
    }
    mesh->group_count = groups.size / sizeof(fw_group);
    mesh->groups = fw_buffer_keep(ctx, &groups, arena);
    for (size_t g = 0; mesh->groups && g < mesh->group_count; g++) {
        mesh->groups[g].name = fw_copy_name(ctx, arena, fw_bytes_of(mesh->groups[g].name));
        if (!mesh->groups[g].name)
            return false;
    }
    return mesh->groups != NULL;
}

static bool read_primitives(fw_gltf_decoder *decoder, fw_arena *arena, const fw_gltf_scene *scene, fw_mesh *mesh) {
    for (size_t i = 0; i < scene->instance_count; i++) {
        for (size_t p = 0; p < scene->instances[i].primitive_count; p++) {
            const fw_gltf_primitive *primitive = &scene->instances[i].primitives[p];
            if (primitive->block && !read_faces(decoder, primitive, mesh))
                return false;
            for (attribute kind = 0; primitive->block && kind < ATTRIBUTE_COUNT; kind++)
                if (!read_attribute(decoder, arena, primitive, kind, mesh))
                    return false;
        }
    }
    return (!mesh->normals || mark_gaps(decoder->ctx, arena, scene, mesh, NORMAL, &mesh->normal_indices)) &&
           (!mesh->uvs || mark_gaps(decoder->ctx, arena, scene, mesh, TEXCOORD, &mesh->uv_indices));
}

static bool has_any(const fw_gltf_scene *scene, const char *key) {
    return cJSON_GetArrayItem(fw_gltf_get(scene->document->root.node, key), 0);
}

static bool list_extras(fw_context *ctx, fw_arena *arena, const fw_gltf_scene *scene, fw_mesh_file *file) {
    bool has_lines = false;
    for (size_t i = 0; i < scene->instance_count; i++)
        for (size_t p = 0; p < scene->instances[i].primitive_count; p++)
            has_lines |= scene->instances[i].primitives[p].mode > FW_GLTF_POINTS &&
                         scene->instances[i].primitives[p].mode < FW_GLTF_TRIANGLES;
    const fw_extra extras[] = {
        {"materials", has_any(scene, "materials"), true},
        {"textures", has_any(scene, "textures"), true},
        {"skins", has_any(scene, "skins"), true},
        {"animations", has_any(scene, "animations"), false},
        {"cameras", has_any(scene, "cameras"), false},
        {"extensions", has_any(scene, "extensions"), false},
        {"lines", has_lines, false},
    };
    return fw_list_extras(ctx, arena, extras, FW_LENGTH(extras), file);
}

static fw_mesh *read_document(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions) {
    fw_gltf_decoder decoder = {ctx, fw_gltf_open(ctx, arena, bytes, companions), 0};
    fw_gltf_scene *scene = decoder.document ? fw_gltf_survey(&decoder, arena) : NULL;
    fw_mesh *mesh =
        scene ? fw_mesh_allocate(ctx, arena, scene->vertex_count, scene->face_count, 3 * scene->face_count) : NULL;
    if (!mesh || !fw_gltf_place(&decoder, arena, scene, mesh) || !read_primitives(&decoder, arena, scene, mesh) ||
        !read_groups(ctx, arena, scene, mesh) || !fw_gltf_read_shapes(&decoder, arena, scene, mesh))
        return NULL;
    mesh->bounds = fw_box_around(mesh->positions, mesh->vertex_count);
    fw_mesh_file *file = fw_attach_file(ctx, arena, mesh, fw_is_glb(bytes) ? FW_FORMAT_GLB : FW_FORMAT_GLTF, bytes);
    if (!file || !list_extras(ctx, arena, scene, file))
        return NULL;
    file->layout = scene;
    file->metres_per_unit = 1;
    file->materials = fw_gltf_read_materials(ctx, arena, scene);
    return file->materials ? mesh : NULL;
}

fw_mesh *fw_gltf_read(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions) {
    fw_mesh *mesh = read_document(ctx, arena, bytes, companions);
    fw_error_code *code = &ctx->error.code;
    /* The JSON reader speaks of a request's fields, but these are a file's. */
    if (!mesh && (*code == FW_ERROR_INVALID_FIELD || *code == FW_ERROR_MISSING_FIELD || *code == FW_ERROR_OUT_OF_RANGE))
        *code = FW_ERROR_INVALID_FILE;
    return mesh;
}
