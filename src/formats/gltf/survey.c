#include "base/buffer.h"
#include "formats/gltf/instancing.h"

static size_t count_of(const cJSON *container) {
    return (size_t)cJSON_GetArraySize(container);
}

static const cJSON *target_names_of(const cJSON *owner) {
    const cJSON *names = fw_gltf_get(fw_gltf_get(owner, "extras"), "targetNames");
    return cJSON_IsArray(names) && names->child ? names : NULL;
}

/* Some exporters name a target by its accessor. */
static const char *name_on_accessor(const fw_gltf_document *document, const cJSON *target) {
    uint32_t accessor = fw_gltf_index(target, "POSITION");
    return accessor == FW_NONE ? NULL
                               : cJSON_GetStringValue(fw_gltf_get(document->accessors.items[accessor].node, "name"));
}

static bool name_targets(fw_context *ctx, fw_arena *arena, const fw_gltf_document *document,
                         fw_gltf_instance *instance) {
    if (instance->target_count == 0)
        return true;
    const char **names = instance->target_names = FW_NEW(ctx, arena, const char *, instance->target_count);

    /* The names are the mesh's, or those of a primitive in older VRM files, or else the accessors'. */
    const cJSON *list = target_names_of(document->meshes.items[instance->mesh].node), *target = NULL;
    for (size_t p = 0; p < instance->primitive_count; p++) {
        const cJSON *primitive = instance->primitives[p].json->node;
        list = list ? list : target_names_of(primitive);
        target = target ? target : cJSON_GetArrayItem(fw_gltf_get(primitive, "targets"), 0);
    }
    const cJSON *given = list ? list->child : NULL;
    for (size_t t = 0; names && t < instance->target_count; t++) {
        const char *name = given ? cJSON_GetStringValue(given) : name_on_accessor(document, target);
        names[t] = name && name[0] ? name : fw_numbered_name(ctx, arena, "target", t);
        if (!names[t])
            return false;
        given = given ? given->next : NULL;
        target = target ? target->next : NULL;
    }

    instance->target_shapes = fw_arena_unset_indices(ctx, arena, instance->target_count);
    return names && instance->target_shapes && fw_make_names_unique(ctx, arena, names, instance->target_count);
}

static bool count_faces(fw_gltf_decoder *decoder, fw_gltf_primitive *primitive) {
    uint32_t indices = fw_gltf_index(primitive->json->node, "indices");
    primitive->mode = FW_GLTF_TRIANGLES;
    primitive->index_count = primitive->block->count;
    if (!fw_json_get_integer(decoder->ctx, primitive->json, "mode", 0, FW_GLTF_TRIANGLE_FAN, &primitive->mode) ||
        (indices != FW_NONE && !fw_gltf_count(decoder, indices, &primitive->index_count)))
        return false;
    if (primitive->mode == FW_GLTF_TRIANGLES)
        primitive->face_count = primitive->index_count / 3;
    else if (primitive->mode > FW_GLTF_TRIANGLES && primitive->index_count > 2)
        primitive->face_count = primitive->index_count - 2;
    return true;
}

/* `block_of` has, for each accessor, the last block that was made of it. */
static bool survey_primitive(fw_gltf_decoder *decoder, fw_gltf_scene *scene, fw_gltf_instance *instance,
                             fw_gltf_primitive *primitive, fw_gltf_block **block_of) {
    const cJSON *json = primitive->json->node;
    size_t targets = count_of(fw_gltf_get(json, "targets"));
    scene->piece_count += 1 + count_of(fw_gltf_get(json, "attributes")) + targets +
                          count_of(fw_gltf_get(fw_gltf_get(json, "extras"), "groups"));
    instance->target_count = fw_max_size(instance->target_count, targets);
    primitive->first_face = scene->face_count;
    uint32_t position = fw_gltf_attribute(json, "POSITION");
    if (position == FW_NONE)
        return true;
    fw_gltf_block *block = block_of[position];
    if (!block || block->first < instance->first_vertex) {
        block = block_of[position] = &instance->blocks[instance->block_count++];
        *block = (fw_gltf_block){.accessor = position, .primitive = json, .first = scene->vertex_count};
        if (!fw_gltf_count(decoder, position, &block->count))
            return false;
        scene->vertex_count += block->count;
    }
    primitive->block = block;
    if (!count_faces(decoder, primitive))
        return false;
    scene->face_count += primitive->face_count;
    return true;
}

static bool survey_instance(fw_gltf_decoder *decoder, fw_arena *arena, fw_gltf_scene *scene, fw_gltf_instance *instance,
                            fw_gltf_block **block_of) {
    fw_context *ctx = decoder->ctx;
    const fw_json *mesh = &scene->document->meshes.items[instance->mesh];
    fw_gltf_list list;
    if (!fw_gltf_list_of(ctx, arena, mesh, "primitives", &list))
        return false;
    instance->first_vertex = scene->vertex_count;
    instance->primitive_count = list.count;
    instance->primitives = FW_NEW(ctx, arena, fw_gltf_primitive, list.count);
    instance->blocks = FW_NEW(ctx, arena, fw_gltf_block, list.count);
    if (!instance->primitives || !instance->blocks)
        return false;
    for (size_t p = 0; p < list.count; p++) {
        instance->primitives[p].json = &list.items[p];
        if (!survey_primitive(decoder, scene, instance, &instance->primitives[p], block_of))
            return false;
    }
    instance->vertex_count = scene->vertex_count - instance->first_vertex;
    return fw_check_limit(ctx, scene->piece_count, "primitives, attributes and morph targets", FW_GLTF_MAX_PIECES,
                          NULL) &&
           fw_mesh_check_size(ctx, scene->vertex_count, 3 * scene->face_count) && fw_check_running(ctx) &&
           name_targets(ctx, arena, scene->document, instance);
}

static bool list_instances(fw_gltf_decoder *decoder, fw_arena *arena, fw_gltf_scene *scene) {
    const fw_gltf_document *document = scene->document;
    FW_SCOPED_BUFFER(list, decoder->ctx);
    for (uint32_t node = 0; node < document->nodes.count; node++) {
        const cJSON *json = document->nodes.items[node].node;
        fw_gltf_instance instance = {
            .node = node, .mesh = fw_gltf_index(json, "mesh"), .skin = fw_gltf_index(json, "skin")};
        if (instance.mesh == FW_NONE || scene->tree.nodes[node].is_elsewhere)
            continue;
        const fw_gltf_mesh_copy *copies = NULL;
        size_t count = 0;
        if (!fw_gltf_read_copies(decoder, arena, json, &copies, &count) ||
            !fw_check_limit(decoder->ctx, list.size / sizeof instance + count, "instances of meshes",
                            FW_GLTF_MAX_PIECES, NULL))
            return false;
        for (size_t i = 0; i < count; i++) {
            instance.copy = copies ? &copies[i] : NULL;
            fw_buffer_append(&list, &instance, sizeof instance);
        }
    }

    /* A file whose nodes show no mesh is a library of them. */
    bool is_library = list.size == 0;
    for (uint32_t mesh = 0; is_library && mesh < document->meshes.count; mesh++)
        fw_buffer_append(&list, &(fw_gltf_instance){.node = FW_NONE, .mesh = mesh, .skin = FW_NONE},
                         sizeof(fw_gltf_instance));
    scene->instance_count = list.size / sizeof(fw_gltf_instance);
    scene->instances = fw_buffer_keep(decoder->ctx, &list, arena);
    return scene->instances != NULL;
}

fw_gltf_scene *fw_gltf_survey(fw_gltf_decoder *decoder, fw_arena *arena) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_document *document = decoder->document;
    fw_gltf_scene *scene = FW_NEW(decoder->ctx, arena, fw_gltf_scene, 1);
    fw_gltf_block **block_of = FW_NEW(decoder->ctx, &scratch, fw_gltf_block *, document->accessors.count);
    if (!scene || !block_of)
        return NULL;
    scene->document = document;
    if (!fw_gltf_read_tree(decoder->ctx, arena, document, &scene->tree) || !list_instances(decoder, arena, scene))
        return NULL;
    for (size_t i = 0; i < scene->instance_count; i++)
        if (!survey_instance(decoder, arena, scene, &scene->instances[i], block_of))
            return NULL;
    if (scene->vertex_count > 0)
        return scene;
    fw_set_error(decoder->ctx, FW_ERROR_INVALID_FILE, "the glTF has no vertices");
    return NULL;
}
