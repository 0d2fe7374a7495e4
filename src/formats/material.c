#include "formats/material.h"

#include "base/classes.h"
#include "base/text.h"

const fw_materials *fw_with_images(fw_context *ctx, fw_arena *arena, const fw_materials *materials,
                                   const fw_companions *companions) {
    fw_material *items = NULL;
    for (size_t i = 0; i < materials->count * FW_MAP_KIND_COUNT; i++) {
        size_t m = i / FW_MAP_KIND_COUNT, kind = i % FW_MAP_KIND_COUNT;
        const fw_texture_map *map = &materials->items[m].maps[kind];
        fw_bytes image;
        if (!map->name || map->image.data || !companions->find(companions->self, fw_bytes_of(map->name), &image))
            continue;

        /* The first one that is found calls for a copy. */
        if (!items) {
            fw_materials *copy = FW_NEW(ctx, arena, fw_materials, 1);
            items = copy ? FW_NEW(ctx, arena, fw_material, materials->count) : NULL;
            if (!items)
                return NULL;
            *copy = *materials;
            copy->items = memcpy(items, materials->items, materials->count * sizeof *items);
            materials = copy;
        }
        items[m].maps[kind].image = image;
    }
    return materials;
}

fw_material fw_plain_material(const fw_mesh *mesh) {
    fw_material material = FW_PLAIN_MATERIAL;
    for (size_t k = 0; mesh->colors && k < 3; k++)
        material.color[k] = 1; /* it multiplies the vertices' colours */
    return material;
}

bool fw_choose_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_palette *palette) {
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
    *palette = (fw_palette){.of_group = fw_arena_unset_indices(ctx, arena, mesh->group_count)};
    if (!first || !of_name || !palette->of_group)
        return false;

    /* A library that knows its faces is taken whole. */
    for (size_t m = 0; library->of_face && m < library->count; m++) {
        fw_buffer_append(&chosen, &library->items[m], sizeof(fw_material));
        of_name[m] = (uint32_t)palette->count++;
    }

    /* Each name that faces use becomes one material. */
    char undefined[160] = "";
    for (size_t g = 0; g < mesh->group_count; g++) {
        uint32_t name = first[library->count + g];
        if (mesh->groups[g].kind != FW_GROUP_MATERIAL)
            continue;
        if (of_name[name] == FW_NONE) {
            fw_material material = name < library->count ? library->items[name] : fw_plain_material(mesh);
            material.name = names[name];
            if (sent && name >= library->count)
                fw_list_append(undefined, sizeof undefined, material.name);
            fw_buffer_append(&chosen, &material, sizeof material);
            of_name[name] = (uint32_t)palette->count++;
        }
        palette->of_group[g] = of_name[name];
    }

    if (library->missing_library)
        fw_warn(ctx, "dropped_data",
                "the colours and textures of \"%.120s\" are left out: it did not come with the OBJ",
                library->missing_library);
    else if (undefined[0])
        fw_warn(ctx, "dropped_data", "these materials are plain, since no MTL defines them: %s", undefined);
    palette->materials = fw_buffer_keep(ctx, &chosen, arena);
    return palette->materials != NULL;
}

/* Maps that name one file have the same bytes, at the same address. */
bool fw_list_images(fw_context *ctx, fw_arena *arena, fw_palette *palette) {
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

uint32_t *fw_face_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_palette *palette) {
    const fw_materials *library = mesh->file ? mesh->file->materials : NULL;
    uint32_t *of_face = fw_arena_unset_indices(ctx, arena, mesh->face_count);
    if (of_face && library && library->of_face)
        return memcpy(of_face, library->of_face, mesh->face_count * sizeof *of_face);
    for (size_t g = 0; of_face && g < mesh->group_count; g++)
        for (size_t f = 0; palette->of_group[g] != FW_NONE && f < mesh->groups[g].face_count; f++)
            of_face[mesh->groups[g].first_face + f] = palette->of_group[g];
    return of_face;
}
