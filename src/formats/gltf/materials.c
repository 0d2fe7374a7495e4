#include "formats/gltf/materials.h"

#include "base/text.h"
#include "formats/image.h"

enum {
    CLAMP_TO_EDGE = 33071
};

/* What is left out, by cause: lists of names for one warning each. */
typedef struct losses {
    char unsent[160], unreadable[160], unplaced[160];
} losses;

static void note(char list[static 160], const char *name) {
    if (!strstr(list, name))
        fw_list_append(list, 160, name);
}

/* Takes the image from each map that glTF cannot show. */
static void sift_maps(const fw_mesh *mesh, fw_material *material, losses *lost) {
    const fw_texture_map *color = &material->maps[FW_MAP_COLOR];
    for (size_t kind = 0; kind < FW_MAP_KIND_COUNT; kind++) {
        fw_texture_map *map = &material->maps[kind];
        if (!map->name)
            continue;
        bool has_place = kind < FW_MAP_OPACITY || (color->name && strcmp(map->name, color->name) == 0);
        if (!has_place || mesh->uv_count == 0)
            note(lost->unplaced, map->name);
        else if (!map->image.data)
            note(lost->unsent, map->name);
        else if (!fw_is_png_or_jpeg(map->image) && fw_count_image_pixels(map->image) == 0)
            note(lost->unreadable, map->name);
        else
            continue;
        map->image = (fw_bytes){0};
    }

    /* Exporters leave black as the colour under a texture. */
    if (color->name && !color->image.data && material->color[0] + material->color[1] + material->color[2] <= 0)
        memcpy(material->color, fw_plain_material(mesh).color, sizeof material->color);
}

static void warn_of(fw_context *ctx, const fw_mesh *mesh, const losses *lost) {
    if (lost->unsent[0])
        fw_warn(ctx, "dropped_data", "these textures did not come with the mesh: %s", lost->unsent);
    if (lost->unreadable[0])
        fw_warn(ctx, "dropped_data", "these textures are left out, since they are not PNG, JPEG or TGA: %s",
                lost->unreadable);
    if (lost->unplaced[0])
        fw_warn(ctx, "dropped_data", "these textures are left out, since %s: %s",
                mesh->uv_count ? "only colour, its alpha, emission and normals are carried over"
                               : "the mesh has no UVs",
                lost->unplaced);
}

bool fw_gltf_choose_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_palette *palette) {
    if (!fw_choose_materials(ctx, arena, mesh, palette))
        return false;
    losses lost = {0};
    for (size_t m = 0; m < palette->count; m++)
        sift_maps(mesh, &palette->materials[m], &lost);
    warn_of(ctx, mesh, &lost);
    if (!fw_list_images(ctx, arena, palette))
        return false;
    for (fw_bytes *image = palette->images; image < palette->images + palette->image_count; image++)
        if (!fw_check_running(ctx) || (!fw_is_png_or_jpeg(*image) && !fw_convert_to_png(ctx, arena, image)))
            return false;
    return true;
}

static void put_numbers(fw_gltf_editor *editor, cJSON *owner, const char *key, const double *values, size_t count) {
    cJSON *array = fw_gltf_array(editor, owner, key);
    for (size_t k = 0; k < count; k++)
        fw_gltf_put_number(editor, array, NULL, values[k]);
}

static void put_transform(fw_gltf_editor *editor, cJSON *reference, const fw_texture_map *map) {
    static const char NAME[] = "KHR_texture_transform";
    if (map->scale[0] == 1 && map->scale[1] == 1 && map->offset[0] == 0 && map->offset[1] == 0)
        return;
    if (!fw_gltf_get(editor->root, "extensionsUsed"))
        fw_gltf_put(editor, fw_gltf_array(editor, editor->root, "extensionsUsed"), NULL, cJSON_CreateString(NAME));

    /* glTF's v runs down from the top. */
    cJSON *transform = fw_gltf_object(editor, fw_gltf_object(editor, reference, "extensions"), NAME);
    put_numbers(editor, transform, "offset", (double[]){map->offset[0], 1 - map->offset[1] - map->scale[1]}, 2);
    put_numbers(editor, transform, "scale", map->scale, 2);
}

/* `texture_of` has two for each image, repeated and clamped: FW_NONE until it is added. */
typedef struct texture_list {
    uint32_t *texture_of;
    uint32_t count;
} texture_list;

static uint32_t add_texture(fw_gltf_editor *editor, texture_list *list, uint32_t image, bool is_clamped) {
    uint32_t *index = &list->texture_of[2 * image + is_clamped];
    if (*index != FW_NONE)
        return *index;
    cJSON *texture = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "textures"), NULL);
    fw_gltf_put_number(editor, texture, "source", image);
    if (is_clamped)
        fw_gltf_put_number(editor, texture, "sampler", 0);
    if (is_clamped && !fw_gltf_get(editor->root, "samplers")) {
        cJSON *sampler = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "samplers"), NULL);
        fw_gltf_put_number(editor, sampler, "wrapS", CLAMP_TO_EDGE);
        fw_gltf_put_number(editor, sampler, "wrapT", CLAMP_TO_EDGE);
    }
    return *index = list->count++;
}

/* All but the textures. One takes the place of its colour, as it does in the tools that write MTL. */
static cJSON *add_material(fw_gltf_editor *editor, const fw_material *material) {
    double color[4] = {[3] = fw_clamp(material->opacity, 0, 1)}, emission[3];
    for (size_t k = 0; k < 3; k++) {
        color[k] = material->maps[FW_MAP_COLOR].image.data ? 1 : fw_clamp(material->color[k], 0, 1);
        emission[k] = material->maps[FW_MAP_EMISSION].image.data ? 1 : fw_clamp(material->emission[k], 0, 1);
    }

    cJSON *json = fw_gltf_object(editor, fw_gltf_array(editor, editor->root, "materials"), NULL);
    if (material->name)
        fw_gltf_put(editor, json, "name", cJSON_CreateString(material->name));
    cJSON *pbr = fw_gltf_object(editor, json, "pbrMetallicRoughness");
    put_numbers(editor, pbr, "baseColorFactor", color, 4);
    fw_gltf_put_number(editor, pbr, "metallicFactor", fw_clamp(material->metalness, 0, 1));
    fw_gltf_put_number(editor, pbr, "roughnessFactor", fw_clamp(material->roughness, 0, 1));
    if (emission[0] + emission[1] + emission[2] > 0)
        put_numbers(editor, json, "emissiveFactor", emission, 3);

    /* A texture's alpha cuts out: blended, a head would show its teeth through its lips. */
    if (color[3] < 1 || material->maps[FW_MAP_OPACITY].image.data)
        fw_gltf_put(editor, json, "alphaMode", cJSON_CreateString(color[3] < 1 ? "BLEND" : "MASK"));
    /* No other format hides the backs of faces, and lashes are seen from both sides. */
    fw_gltf_put(editor, json, "doubleSided", cJSON_CreateTrue());
    return json;
}

void fw_gltf_add_materials(fw_gltf_editor *editor, const fw_palette *palette) {
    static const char *const KEYS[] = {
        [FW_MAP_COLOR] = "baseColorTexture", [FW_MAP_EMISSION] = "emissiveTexture", [FW_MAP_NORMAL] = "normalTexture"};
    texture_list textures = {fw_arena_unset_indices(editor->ctx, &editor->arena, 2 * palette->image_count), 0};
    editor->has_failed |= !textures.texture_of;
    for (size_t m = 0; m < palette->count && !editor->has_failed; m++) {
        cJSON *json = add_material(editor, &palette->materials[m]);
        for (size_t kind = 0; kind < FW_LENGTH(KEYS); kind++) {
            const fw_texture_map *map = &palette->materials[m].maps[kind];
            if (!map->image.data)
                continue;
            uint32_t image = palette->image_of_map[m * FW_MAP_KIND_COUNT + kind];
            cJSON *owner = kind == FW_MAP_COLOR ? fw_gltf_get(json, "pbrMetallicRoughness") : json;
            cJSON *reference = fw_gltf_object(editor, owner, KEYS[kind]);
            fw_gltf_put_number(editor, reference, "index", add_texture(editor, &textures, image, map->is_clamped));
            if (kind == FW_MAP_NORMAL)
                fw_gltf_put_number(editor, reference, "scale", map->strength);
            put_transform(editor, reference, map);
        }
    }
}

void fw_gltf_add_plain_material(fw_gltf_editor *editor, const fw_mesh *mesh) {
    fw_material material = fw_plain_material(mesh);
    add_material(editor, &material);
}
