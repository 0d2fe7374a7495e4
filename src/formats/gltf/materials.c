#include "formats/gltf/materials.h"

#include "base/classes.h"
#include "base/text.h"

enum {
    CLAMP_TO_EDGE = 33071
};

/* What is left out, by cause: lists of names for one warning each. */
typedef struct losses {
    char undefined[160], unsent[160], unreadable[160], unplaced[160];
} losses;

static fw_material plain_material(const fw_mesh *mesh) {
    fw_material material = FW_PLAIN_MATERIAL;
    for (size_t k = 0; mesh->colors && k < 3; k++)
        material.color[k] = 1; /* it multiplies the vertices' colours */
    return material;
}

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
        else if (!fw_starts_with(map->image, "\x89PNG") && !fw_starts_with(map->image, "\xff\xd8\xff"))
            note(lost->unreadable, map->name);
        else
            continue;
        map->image = (fw_bytes){0};
    }

    /* Exporters leave black as the colour under a texture. */
    if (color->name && !color->image.data && material->color[0] + material->color[1] + material->color[2] <= 0)
        memcpy(material->color, plain_material(mesh).color, sizeof material->color);
}

static void warn_of(fw_context *ctx, const fw_mesh *mesh, const fw_materials *library, const losses *lost) {
    if (library->missing_library)
        fw_warn(ctx, "dropped_data",
                "the colours and textures of \"%.120s\" are left out: it did not come with the OBJ",
                library->missing_library);
    else if (lost->undefined[0])
        fw_warn(ctx, "dropped_data", "these materials are plain, since no MTL defines them: %s", lost->undefined);
    if (lost->unsent[0])
        fw_warn(ctx, "dropped_data", "these textures did not come with the OBJ: %s", lost->unsent);
    if (lost->unreadable[0])
        fw_warn(ctx, "dropped_data", "these textures are left out, since glTF holds only PNG and JPEG: %s",
                lost->unreadable);
    if (lost->unplaced[0])
        fw_warn(ctx, "dropped_data", "these textures are left out, since %s: %s",
                mesh->uv_count ? "only colour, its alpha, emission and normals are carried over"
                               : "the mesh has no UVs",
                lost->unplaced);
}

/* Maps that name one file have the same bytes, at the same address. */
static bool list_images(fw_context *ctx, fw_arena *arena, fw_gltf_palette *palette) {
    size_t count = palette->count * FW_MAP_KIND_COUNT;
    fw_bytes *images = palette->images = FW_NEW(ctx, arena, fw_bytes, count);
    for (size_t i = 0; images && i < count; i++)
        images[i] = palette->materials[i / FW_MAP_KIND_COUNT].maps[i % FW_MAP_KIND_COUNT].image;
    uint32_t *numbers = palette->image_of_map =
        images ? fw_first_equal_keys(ctx, arena, images, sizeof *images, count) : NULL;
    for (size_t i = 0; numbers && i < count; i++) {
        if (!images[i].data)
            continue;
        if (numbers[i] == i) {
            numbers[i] = (uint32_t)palette->image_count;
            images[palette->image_count++] = images[i];
        } else {
            numbers[i] = numbers[numbers[i]];
        }
    }
    return numbers;
}

bool fw_gltf_choose_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_gltf_palette *palette) {
    FW_SCOPED_ARENA(scratch);
    FW_SCOPED_BUFFER(chosen, ctx);
    const fw_materials *sent = mesh->file ? mesh->file->materials : NULL;
    const fw_materials *library = sent ? sent : &(fw_materials){0};

    /* With the library's names first, a group's first equal is its definition, if there is one. */
    size_t name_count = library->count + mesh->group_count;
    const char **names = FW_NEW(ctx, &scratch, const char *, name_count);
    for (size_t i = 0; names && i < name_count; i++)
        names[i] = i < library->count ? library->items[i].name : mesh->groups[i - library->count].name;
    const uint32_t *first = names ? fw_first_equal_names(ctx, &scratch, names, name_count) : NULL;
    uint32_t *of_name = fw_arena_unset_indices(ctx, &scratch, name_count);
    *palette = (fw_gltf_palette){.of_group = fw_arena_unset_indices(ctx, arena, mesh->group_count)};
    if (!first || !of_name || !palette->of_group)
        return false;

    /* Each name that faces use becomes one material. */
    losses lost = {0};
    for (size_t g = 0; g < mesh->group_count; g++) {
        uint32_t name = first[library->count + g];
        if (mesh->groups[g].kind != FW_GROUP_MATERIAL)
            continue;
        if (of_name[name] == FW_NONE) {
            fw_material material = name < library->count ? library->items[name] : plain_material(mesh);
            material.name = names[name];
            if (sent && name >= library->count)
                note(lost.undefined, material.name);
            sift_maps(mesh, &material, &lost);
            fw_buffer_append(&chosen, &material, sizeof material);
            of_name[name] = (uint32_t)palette->count++;
        }
        palette->of_group[g] = of_name[name];
    }
    warn_of(ctx, mesh, library, &lost);
    palette->materials = fw_buffer_keep(ctx, &chosen, arena);
    return palette->materials && list_images(ctx, arena, palette);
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

void fw_gltf_add_materials(fw_gltf_editor *editor, const fw_gltf_palette *palette) {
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
    fw_material material = plain_material(mesh);
    add_material(editor, &material);
}
