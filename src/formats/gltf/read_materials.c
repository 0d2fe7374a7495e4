#include "formats/gltf/read_materials.h"

#include "base/text.h"

enum {
    CLAMP_TO_EDGE = 33071
};

/* Leaves what is absent, or no number in range, as it is. */
static void get_number(const cJSON *value, double *number) {
    if (fabs(cJSON_GetNumberValue(value)) <= FW_MAX_COORDINATE)
        *number = value->valuedouble;
}

static void get_numbers(const cJSON *owner, const char *key, double *numbers, int count) {
    for (int k = 0; k < count; k++)
        get_number(cJSON_GetArrayItem(fw_gltf_get(owner, key), k), &numbers[k]);
}

static const cJSON *item_of(const fw_gltf_list *list, uint32_t index) {
    return index < list->count ? list->items[index].node : NULL;
}

typedef struct reader {
    fw_context *ctx;
    fw_arena *arena;
    const fw_gltf_document *document;
    fw_gltf_list textures, images, samplers;
    bool has_quantized_uvs; /* which were read with their texture's transform */
} reader;

static bool read_map(const reader *self, const cJSON *reference, fw_texture_map *map) {
    const cJSON *texture = item_of(&self->textures, fw_gltf_index(reference, "index"));
    uint32_t index = fw_gltf_index(texture, "source");
    const cJSON *webp = fw_gltf_get(fw_gltf_get(texture, "extensions"), "EXT_texture_webp");
    index = index == FW_NONE ? fw_gltf_index(webp, "source") : index;
    const cJSON *image = item_of(&self->images, index);
    if (!image)
        return true;

    /* An image within the file is named for its content. */
    uint32_t view = fw_gltf_index(image, "bufferView");
    *map =
        (fw_texture_map){.image = view == FW_NONE ? self->document->images[index] : self->document->views[view].bytes,
                         .scale = {1, 1},
                         .strength = 1};
    const char *uri = cJSON_GetStringValue(fw_gltf_get(image, "uri"));
    const char *name = fw_starts_with(map->image, "\x89PNG") ? "image.png"
                       : fw_starts_with(map->image, "RIFF")  ? "image.webp"
                                                             : "image.jpg";
    map->name = uri ? fw_copy_name(self->ctx, self->arena, fw_bytes_of(uri)) : name;
    map->is_clamped =
        fw_gltf_index(item_of(&self->samplers, fw_gltf_index(texture, "sampler")), "wrapS") == CLAMP_TO_EDGE;

    /* glTF's v runs down from the top. */
    const cJSON *transform =
        self->has_quantized_uvs ? NULL : fw_gltf_get(fw_gltf_get(reference, "extensions"), "KHR_texture_transform");
    get_numbers(transform, "offset", map->offset, 2);
    get_numbers(transform, "scale", map->scale, 2);
    map->offset[1] = 1 - map->offset[1] - map->scale[1];
    return map->name != NULL;
}

static bool read_material(const reader *self, const cJSON *json, fw_material *material) {
    const cJSON *pbr = fw_gltf_get(json, "pbrMetallicRoughness");
    const char *mode = cJSON_GetStringValue(fw_gltf_get(json, "alphaMode"));
    bool has_alpha = mode && strcmp(mode, "OPAQUE") != 0;
    double color[4] = {1, 1, 1, 1};
    get_numbers(pbr, "baseColorFactor", color, 4);
    *material = (fw_material){
        .color = {color[0], color[1], color[2]}, .opacity = has_alpha ? color[3] : 1, .roughness = 1, .metalness = 1};
    get_numbers(json, "emissiveFactor", material->emission, 3);
    get_number(fw_gltf_get(pbr, "roughnessFactor"), &material->roughness);
    get_number(fw_gltf_get(pbr, "metallicFactor"), &material->metalness);

    fw_texture_map *maps = material->maps;
    if (!read_map(self, fw_gltf_get(pbr, "baseColorTexture"), &maps[FW_MAP_COLOR]) ||
        !read_map(self, fw_gltf_get(json, "emissiveTexture"), &maps[FW_MAP_EMISSION]) ||
        !read_map(self, fw_gltf_get(json, "normalTexture"), &maps[FW_MAP_NORMAL]) ||
        !read_map(self, fw_gltf_get(json, "occlusionTexture"), &maps[FW_MAP_OTHER]) ||
        !read_map(self, fw_gltf_get(pbr, "metallicRoughnessTexture"), &maps[FW_MAP_OTHER]))
        return false;
    if (has_alpha)
        maps[FW_MAP_OPACITY] = maps[FW_MAP_COLOR];

    /* These factors only scale their textures, and mean little without them. */
    if (fw_gltf_get(pbr, "metallicRoughnessTexture")) {
        material->metalness = 0;
        material->roughness = FW_PLAIN_MATERIAL.roughness;
    }
    if (material->emission[0] + material->emission[1] + material->emission[2] <= 0)
        maps[FW_MAP_EMISSION] = (fw_texture_map){0};
    return true;
}

const fw_materials *fw_gltf_read_materials(fw_context *ctx, fw_arena *arena, const fw_gltf_scene *scene) {
    FW_SCOPED_ARENA(scratch);
    const fw_gltf_document *document = scene->document;
    size_t count = document->materials.count;
    reader self = {.ctx = ctx, .arena = arena, .document = document};
    fw_materials *materials = FW_NEW(ctx, arena, fw_materials, 1);
    fw_material *items = FW_NEW(ctx, arena, fw_material, count);
    const char **names = FW_NEW(ctx, &scratch, const char *, count);
    uint32_t *of_face = fw_arena_unset_indices(ctx, arena, scene->face_count);
    if (!materials || !items || !names || !of_face ||
        !fw_gltf_list_of(ctx, &scratch, &document->root, "textures", &self.textures) ||
        !fw_gltf_list_of(ctx, &scratch, &document->root, "images", &self.images) ||
        !fw_gltf_list_of(ctx, &scratch, &document->root, "samplers", &self.samplers))
        return NULL;

    for (const fw_gltf_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        for (const fw_gltf_primitive *primitive = instance->primitives;
             primitive < instance->primitives + instance->primitive_count; primitive++) {
            const cJSON *uvs = item_of(&document->accessors, fw_gltf_attribute(primitive->json->node, "TEXCOORD_0"));
            self.has_quantized_uvs |= uvs && fw_gltf_index(uvs, "componentType") != FW_GLTF_FLOAT;
            uint32_t material = fw_gltf_index(primitive->json->node, "material");
            for (size_t f = 0; f < primitive->face_count; f++)
                of_face[primitive->first_face + f] = material;
        }
    }

    for (size_t m = 0; m < count; m++) {
        const char *name = cJSON_GetStringValue(fw_gltf_get(document->materials.items[m].node, "name"));
        names[m] = fw_copy_name(ctx, arena, fw_bytes_of(name && name[0] ? name : "material"));
        if (!names[m] || !read_material(&self, document->materials.items[m].node, &items[m]))
            return NULL;
    }
    if (!fw_make_names_unique(ctx, arena, names, count))
        return NULL;
    for (size_t m = 0; m < count; m++)
        items[m].name = names[m];
    *materials = (fw_materials){.count = count, .items = items, .of_face = of_face};
    return materials;
}
