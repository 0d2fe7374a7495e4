/* EXT_mesh_gpu_instancing shows a node's mesh in many places. They can differ only once each has a node of its own. */
#include "formats/gltf/instancing.h"

#define EXTENSION "EXT_mesh_gpu_instancing"

static const cJSON *attributes_of(const cJSON *node) {
    return fw_gltf_get(fw_gltf_get(fw_gltf_get(node, "extensions"), EXTENSION), "attributes");
}

static bool decode_optional(fw_gltf_decoder *decoder, fw_arena *arena, uint32_t accessor, size_t count, size_t width,
                            const double **values) {
    *values = accessor == FW_NONE ? NULL : fw_gltf_decode(decoder, arena, accessor, count, width);
    return accessor == FW_NONE || *values;
}

bool fw_gltf_read_copies(fw_gltf_decoder *decoder, fw_arena *arena, const cJSON *node, const fw_gltf_mesh_copy **result,
                         size_t *count) {
    FW_SCOPED_ARENA(scratch);
    const cJSON *attributes = attributes_of(node);
    *result = NULL;
    *count = 1;
    if (!attributes || !cJSON_IsNumber(attributes->child) || fw_gltf_get(node, "skin"))
        return true;

    const double *translations = NULL, *rotations = NULL, *scales = NULL;
    if (!fw_gltf_count(decoder, (uint32_t)attributes->child->valueint, count) ||
        !fw_check_limit(decoder->ctx, *count, "instances of a mesh", FW_GLTF_MAX_PIECES, NULL) ||
        !decode_optional(decoder, &scratch, fw_gltf_index(attributes, "TRANSLATION"), *count, 3, &translations) ||
        !decode_optional(decoder, &scratch, fw_gltf_index(attributes, "ROTATION"), *count, 4, &rotations) ||
        !decode_optional(decoder, &scratch, fw_gltf_index(attributes, "SCALE"), *count, 3, &scales))
        return false;

    fw_gltf_mesh_copy *copies = FW_NEW(decoder->ctx, arena, fw_gltf_mesh_copy, *count);
    for (size_t i = 0; copies && i < *count; i++) {
        fw_gltf_mesh_copy *copy = &copies[i];
        *copy = (fw_gltf_mesh_copy){.scale = fw_vec(1, 1, 1), .rotation = {0, 0, 0, 1}};
        if (translations)
            memcpy(copy->translation.axis, translations + 3 * i, sizeof copy->translation);
        if (scales)
            memcpy(copy->scale.axis, scales + 3 * i, sizeof copy->scale);
        const double *given = rotations ? rotations + 4 * i : copy->rotation;
        double length = hypot(hypot(given[0], given[1]), hypot(given[2], given[3]));
        for (size_t k = 0; length > 0 && k < 4; k++)
            copy->rotation[k] = given[k] / length;
        copy->transform = fw_gltf_transform(copy->translation, copy->rotation, copy->scale);
    }
    *result = copies;
    return copies != NULL;
}

/* Gives an instance a node of its own, below the one that showed it. */
static bool add_child(fw_gltf_job *job, fw_gltf_instance *instance) {
    static const char *const INHERITED[] = {"name", "mesh", "weights"};
    fw_gltf_editor *editor = job->editor;
    uint32_t parent = instance->node;
    instance->node = (uint32_t)job->node_count++;
    cJSON *child = job->nodes[instance->node] = fw_gltf_object(editor, fw_gltf_get(editor->root, "nodes"), NULL);
    fw_gltf_put_number(editor, fw_gltf_array(editor, job->nodes[parent], "children"), NULL, instance->node);

    for (size_t k = 0; k < FW_LENGTH(INHERITED); k++) {
        const cJSON *member = fw_gltf_get(job->nodes[parent], INHERITED[k]);
        if (member)
            fw_gltf_put(editor, child, INHERITED[k], fw_gltf_copy(editor, member));
    }
    fw_gltf_put(editor, child, "translation", cJSON_CreateDoubleArray(instance->copy->translation.axis, 3));
    fw_gltf_put(editor, child, "rotation", cJSON_CreateDoubleArray(instance->copy->rotation, 4));
    fw_gltf_put(editor, child, "scale", cJSON_CreateDoubleArray(instance->copy->scale.axis, 3));
    return !editor->has_failed;
}

/* Leaves a node without the mesh that its children now show. */
static void empty_node(fw_context *ctx, cJSON *node) {
    for (const cJSON *attribute = attributes_of(node)->child; attribute; attribute = attribute->next)
        if (attribute->string && attribute->string[0] == '_')
            fw_warn(ctx, "dropped_data", "instances that change become nodes, which cannot hold their %.80s",
                    attribute->string);
    cJSON *extensions = fw_gltf_get(node, "extensions");
    cJSON_DeleteItemFromObjectCaseSensitive(extensions, EXTENSION);
    if (!extensions->child)
        cJSON_Delete(cJSON_DetachItemViaPointer(node, extensions));
    cJSON_DeleteItemFromObjectCaseSensitive(node, "mesh");
    cJSON_DeleteItemFromObjectCaseSensitive(node, "weights");
}

static void unlist_extension(cJSON *root, const char *key) {
    cJSON *list = fw_gltf_get(root, key), *name = cJSON_GetArrayItem(list, 0);
    while (name && !(cJSON_IsString(name) && strcmp(name->valuestring, EXTENSION) == 0))
        name = name->next;
    if (!name)
        return;
    cJSON_Delete(cJSON_DetachItemViaPointer(list, name));
    if (!list->child)
        cJSON_Delete(cJSON_DetachItemViaPointer(root, list));
}

bool fw_gltf_expand_copies(fw_gltf_job *job, const bool *changes) {
    fw_gltf_instance *instances = job->scene->instances;
    size_t old_count = job->node_count;
    for (size_t first = 0, end = 0; first < job->scene->instance_count; first = end) {
        uint32_t node = instances[first].node;
        bool is_changed = false;
        for (; end < job->scene->instance_count && instances[end].node == node; end++)
            is_changed |= changes[end];
        if (!is_changed || !instances[first].copy)
            continue;

        /* The last child takes over the animations of the node's weights, and the others repeat them. */
        for (size_t i = first; i < end; i++)
            if (!add_child(job, &instances[i]) ||
                !fw_gltf_pass_weight_channels(job, "nodes", node, instances[i].node, i + 1 < end))
                return false;
        empty_node(job->editor->ctx, job->nodes[node]);
    }

    bool is_needed = job->node_count == old_count;
    for (size_t n = 0; !is_needed && n < old_count; n++)
        is_needed = attributes_of(job->nodes[n]) != NULL;
    if (!is_needed) {
        unlist_extension(job->editor->root, "extensionsUsed");
        unlist_extension(job->editor->root, "extensionsRequired");
    }
    return true;
}
