#include "formats/gltf/references.h"

#include <stdio.h>

static const struct {
    const char *array;
    const char *path;
} REFERENCES[] = {
    {"accessors", "meshes.*.primitives.*.attributes.*"},
    {"accessors", "meshes.*.primitives.*.targets.*.*"},
    {"accessors", "meshes.*.primitives.*.indices"},
    {"accessors", "skins.*.inverseBindMatrices"},
    {"accessors", "animations.*.samplers.*.input"},
    {"accessors", "animations.*.samplers.*.output"},
    {"accessors", "nodes.*.extensions.EXT_mesh_gpu_instancing.attributes.*"},
    {"bufferViews", "accessors.*.bufferView"},
    {"bufferViews", "accessors.*.sparse.indices.bufferView"},
    {"bufferViews", "accessors.*.sparse.values.bufferView"},
    {"bufferViews", "images.*.bufferView"},
    {"cameras", "nodes.*.camera"},
    {"images", "textures.*.source"},
    {"materials", "meshes.*.primitives.*.material"},
    {"meshes", "nodes.*.mesh"},
    {"nodes", "nodes.*.children.*"},
    {"nodes", "scenes.*.nodes.*"},
    {"nodes", "skins.*.joints.*"},
    {"nodes", "skins.*.skeleton"},
    {"nodes", "animations.*.channels.*.target.node"},
    {"samplers", "textures.*.sampler"},
    {"scenes", "scene"},
    {"skins", "nodes.*.skin"},
    {"textures", "materials.*.pbrMetallicRoughness.baseColorTexture.index"},
    {"textures", "materials.*.pbrMetallicRoughness.metallicRoughnessTexture.index"},
    {"textures", "materials.*.normalTexture.index"},
    {"textures", "materials.*.occlusionTexture.index"},
    {"textures", "materials.*.emissiveTexture.index"},
};

bool fw_gltf_visit(const fw_json *from, const char *path, fw_gltf_visitor *visitor, void *argument) {
    if (!from->node)
        return true;
    if (!path[0])
        return visitor(from, argument);
    size_t length = strcspn(path, ".");
    const char *rest = path + length + (path[length] == '.');
    if (path[0] != '*') {
        char key[40];
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        fw_json member = fw_json_member(from, key);
        return fw_gltf_visit(&member, rest, visitor, argument);
    }
    size_t index = 0;
    for (const cJSON *child = from->node->child; child; child = child->next)
        if (!fw_gltf_visit(&(fw_json){child, from, child->string, index++}, rest, visitor, argument))
            return false;
    return true;
}

bool fw_gltf_visit_references(const fw_json *root, const char *array, fw_gltf_visitor *visitor, void *argument) {
    for (size_t i = 0; i < FW_LENGTH(REFERENCES); i++)
        if (strcmp(REFERENCES[i].array, array) == 0 && !fw_gltf_visit(root, REFERENCES[i].path, visitor, argument))
            return false;
    return true;
}

typedef struct index_range {
    fw_context *ctx;
    const char *things;
    size_t count;
} index_range;

static bool check_index(const fw_json *value, void *argument) {
    const index_range *range = argument;
    uint32_t index = 0;
    return fw_json_index(range->ctx, value, range->count, range->things, &index);
}

static bool check_container(const fw_json *value, void *ctx) {
    return cJSON_IsArray(value->node) || fw_json_expected(ctx, value, "an array");
}

static bool check_object(const fw_json *value, void *ctx) {
    return cJSON_IsObject(value->node) || fw_json_expected(ctx, value, "an object");
}

static bool check_channels(const fw_json *animation, void *ctx) {
    fw_json samplers = fw_json_member(animation, "samplers");
    return fw_gltf_visit(animation, "channels.*.sampler", check_index,
                         &(index_range){ctx, "samplers", fw_json_length(&samplers)});
}

bool fw_gltf_check_references(fw_context *ctx, const fw_json *root) {
    static const char *const LISTS[] = {"meshes.*.primitives", "meshes.*.primitives.*.targets", "animations",
                                        "animations.*.channels", "animations.*.samplers"};
    for (size_t i = 0; i < FW_LENGTH(LISTS); i++) {
        char items[48];
        snprintf(items, sizeof items, "%s.*", LISTS[i]);
        if (!fw_gltf_visit(root, LISTS[i], check_container, ctx) || !fw_gltf_visit(root, items, check_object, ctx))
            return false;
    }
    for (size_t i = 0; i < FW_LENGTH(REFERENCES); i++) {
        fw_json array = fw_json_member(root, REFERENCES[i].array);
        if (!fw_gltf_visit(root, REFERENCES[i].path, check_index,
                           &(index_range){ctx, REFERENCES[i].array, fw_json_length(&array)}))
            return false;
    }
    return fw_gltf_visit(root, "animations.*", check_channels, ctx);
}
