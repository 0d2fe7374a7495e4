/* FBX has no roughness or metalness. These follow Blender, which keeps them in Shininess and ReflectionFactor. */
#include "formats/fbx/materials.h"

#include <nettle/base64.h>
#include <stdio.h>

#include "base/classes.h"
#include "base/text.h"
#include "formats/codec.h"

enum {
    WRAP_CLAMP = 1
};

/* The properties that textures are connected to. The first of each kind is the one that is written. */
static const struct {
    const char *property;
    fw_map_kind kind;
} SLOTS[] = {
    {"DiffuseColor", FW_MAP_COLOR},
    {"EmissiveColor", FW_MAP_EMISSION},
    {"NormalMap", FW_MAP_NORMAL},
    {"TransparentColor", FW_MAP_OPACITY},
    {"TransparencyFactor", FW_MAP_OPACITY},
    {"Maya|baseColor", FW_MAP_COLOR},
    {"Maya|emissionColor", FW_MAP_EMISSION},
    {"Maya|normalCamera", FW_MAP_NORMAL},
    {"Maya|TEX_color_map", FW_MAP_COLOR},
    {"Maya|TEX_emissive_map", FW_MAP_EMISSION},
    {"Maya|TEX_normal_map", FW_MAP_NORMAL},
    {"3dsMax|Parameters|base_color_map", FW_MAP_COLOR},
    {"3dsMax|main|base_color_map", FW_MAP_COLOR},
    {"3dsMax|main|baseColorMap", FW_MAP_COLOR},
    {"3dsMax|main|norm_map", FW_MAP_NORMAL},
    {"3dsMax|main|normalMap", FW_MAP_NORMAL},
};

/* With slashes between its folders. */
static const char *file_name_of(const fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_object *object) {
    fw_bytes name = fw_fbx_string(fw_fbx_child(object->record, "RelativeFilename"), 0);
    if (name.size == 0)
        name = fw_fbx_string(fw_fbx_child(object->record, object->kind == FW_FBX_VIDEO ? "Filename" : "FileName"), 0);
    char *path = fw_fbx_copy_name(tree, arena, name);
    for (char *c = path; c && *c; c++)
        if (*c == '\\')
            *c = '/';
    return path;
}

/* Text has it in base64, in one string or several. */
static bool read_content(const fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_object *video, fw_bytes *image) {
    const fw_fbx_record *content = fw_fbx_child(video->record, "Content");
    size_t room = 0, size = 0;
    for (size_t i = 0; content && i < content->value_count; i++)
        room += fw_fbx_string(content, i).size;
    if (room > 0 && tree->syntax != FW_FBX_TEXT)
        *image = fw_fbx_string(content, 0);
    if (room == 0 || tree->syntax != FW_FBX_TEXT)
        return true;

    uint8_t *data = FW_NEW_UNSET(tree->ctx, arena, uint8_t, room + 1);
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    for (size_t i = 0; data && i < content->value_count; i++) {
        fw_bytes text = fw_fbx_string(content, i);
        size_t added = 0;
        if (!base64_decode_update(&decoder, &added, data + size, text.size, text.data))
            return true;
        if (text.size > 0 && text.data[text.size - 1] == '=')
            base64_decode_init(&decoder);
        size += added;
    }
    *image = (fw_bytes){(const char *)data, size};
    return data != NULL;
}

/* One for each Video object. Of those that name one file, only one has its content. */
static const fw_bytes *read_images(const fw_fbx_document *document, fw_arena *arena, fw_arena *scratch) {
    const fw_fbx_tree *tree = document->tree;
    size_t count = document->counts[FW_FBX_VIDEO];
    fw_bytes *images = FW_NEW(tree->ctx, scratch, fw_bytes, count);
    const char **names = FW_NEW(tree->ctx, scratch, const char *, count);
    if (!images || !names)
        return NULL;
    FW_FBX_EACH_OBJECT (video, document, FW_FBX_VIDEO) {
        names[video->rank] = file_name_of(tree, scratch, video);
        if (!names[video->rank] || !read_content(tree, arena, video, &images[video->rank]))
            return NULL;
    }

    const uint32_t *first = fw_first_equal_names(tree->ctx, scratch, names, count);
    for (size_t i = 0; first && i < count; i++)
        images[first[i]] = images[first[i]].data ? images[first[i]] : images[i];
    for (size_t i = 0; first && i < count; i++)
        images[i] = images[i].data ? images[i] : images[first[i]];
    return first ? images : NULL;
}

static bool read_map(const fw_fbx_tree *tree, fw_arena *arena, const fw_bytes *images, const fw_fbx_link *link,
                     fw_material *material) {
    const fw_fbx_object *texture =
        link->child->kind == FW_FBX_TEXTURE ? link->child : fw_fbx_first_child(link->child, FW_FBX_TEXTURE);
    fw_map_kind kind = FW_MAP_OTHER;
    for (size_t i = 0; i < FW_LENGTH(SLOTS); i++)
        kind = fw_fbx_equals(link->property, SLOTS[i].property) ? SLOTS[i].kind : kind;
    if (!texture || material->maps[kind].name)
        return fw_check_running(tree->ctx);

    const fw_fbx_object *video = fw_fbx_first_child(texture, FW_FBX_VIDEO);
    fw_vec3 offset = fw_fbx_vector_property(texture->record, "Translation", (fw_vec3){0});
    fw_vec3 scale = fw_fbx_vector_property(texture->record, "Scaling", fw_vec(1, 1, 1));
    fw_texture_map map = {
        .name = file_name_of(tree, arena, texture),
        .image = video ? images[video->rank] : (fw_bytes){0},
        .offset = {offset.x, offset.y},
        .scale = {scale.x, scale.y},
        .strength = 1,
        .is_clamped = fw_fbx_number_property(texture->record, "WrapModeU", 0) == WRAP_CLAMP,
    };
    if (map.name && (map.name[0] || map.image.data) && fw_is_in_range(offset) && fw_is_in_range(scale))
        material->maps[kind] = map;
    return map.name && fw_check_running(tree->ctx);
}

/* Autodesk's exporters state the Opacity that their colour and factor come to. A factor of 1 alone means nothing. */
static double opacity_of(const fw_fbx_record *record) {
    double factor = fw_fbx_number_property(record, "TransparencyFactor", 0), white = factor < 1;
    fw_vec3 color = fw_fbx_vector_property(record, "TransparentColor", fw_vec(white, white, white));
    return fw_fbx_number_property(record, "Opacity", 1 - factor * (color.x + color.y + color.z) / 3);
}

static fw_material read_factors(const fw_fbx_record *record) {
    fw_material material = FW_PLAIN_MATERIAL;
    fw_vec3 color =
        fw_fbx_vector_property(record, "DiffuseColor", fw_vec(material.color[0], material.color[1], material.color[2]));
    fw_vec3 emission = fw_fbx_vector_property(record, "EmissiveColor", (fw_vec3){0});
    color = fw_scale(color, fw_fbx_number_property(record, "DiffuseFactor", 1));
    emission = fw_scale(emission, fw_fbx_number_property(record, "EmissiveFactor", 1));
    memcpy(material.color, color.axis, sizeof color);
    memcpy(material.emission, emission.axis, sizeof emission);
    material.opacity = opacity_of(record);

    /* Maya gives every Phong a ReflectionFactor of 0.5, so that is not taken for metalness. */
    double shininess =
        fw_fbx_number_property(record, "Shininess", fw_fbx_number_property(record, "ShininessExponent", -1));
    if (shininess >= 0)
        material.roughness = fw_max(1 - sqrt(shininess) / 10, 0);
    return material;
}

const fw_materials *fw_fbx_read_materials(const fw_fbx_document *document, fw_arena *arena) {
    FW_SCOPED_ARENA(scratch);
    const fw_fbx_tree *tree = document->tree;
    size_t count = document->counts[FW_FBX_MATERIAL];
    fw_materials *materials = FW_NEW(tree->ctx, arena, fw_materials, 1);
    fw_material *items = FW_NEW(tree->ctx, arena, fw_material, count);
    const char **names = FW_NEW(tree->ctx, &scratch, const char *, count);
    const fw_bytes *images = materials && items && names ? read_images(document, arena, &scratch) : NULL;
    if (!images)
        return NULL;

    FW_FBX_EACH_OBJECT (object, document, FW_FBX_MATERIAL) {
        items[object->rank] = read_factors(object->record);
        names[object->rank] = fw_fbx_raw_name(object).size > 0 ? fw_fbx_name(tree, arena, object) : "material";
        if (!names[object->rank])
            return NULL;
        for (const fw_fbx_link *link = object->children; link; link = link->next_child)
            if ((link->child->kind == FW_FBX_TEXTURE || link->child->kind == FW_FBX_LAYERED_TEXTURE) &&
                !read_map(tree, arena, images, link, &items[object->rank]))
                return NULL;
    }
    if (!fw_make_names_unique(tree->ctx, arena, names, count))
        return NULL;
    for (size_t i = 0; i < count; i++)
        items[i].name = names[i];
    *materials = (fw_materials){.count = count, .items = items};
    return materials;
}

/* An importer unpacks an embedded image under this name, so it has no folders, and no two images share it. */
static void name_embedded(const fw_texture_map *map, uint32_t number, char *name, size_t size) {
    const char *base = map->name + strlen(map->name);
    while (base > map->name && !strchr("/\\:", base[-1]) && strlen(base) < 100)
        base--;
    while ((*base & 0xC0) == 0x80)
        base++;
    snprintf(name, size, "%u_%s", number, base);
}

static int64_t add_video(fw_fbx_document *document, const char *name, fw_bytes image) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object video = fw_fbx_add_object(document, "Video", "Video", name, "Clip");
    fw_fbx_add(tree, video.record, "Type", "S", "Clip");
    fw_fbx_set(tree, fw_fbx_ensure_property(tree, video.record, "Path", "KString", "XRefUrl", ""),
               FW_FBX_PROPERTY_VALUE, "S", name);
    fw_fbx_add(tree, video.record, "UseMipMap", "I", 0);
    fw_fbx_add(tree, video.record, "Filename", "S", name);
    fw_fbx_add(tree, video.record, "RelativeFilename", "S", name);
    if (image.data)
        fw_fbx_add(tree, video.record, "Content", "R", image);
    return video.id;
}

static int64_t add_texture(fw_fbx_document *document, const char *name, const fw_texture_map *map) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object texture = fw_fbx_add_object(document, "Texture", "Texture", name, "");
    fw_fbx_record *record = texture.record;
    fw_fbx_add(tree, record, "Type", "S", "TextureVideoClip");
    fw_fbx_add(tree, record, "Version", "I", 202);
    fw_fbx_add(tree, record, "TextureName", "N", name, "Texture");
    fw_fbx_put_string(tree, record, "UVSet", FW_FBX_UV_SET);
    fw_fbx_put_integer(tree, record, "UseMaterial", "bool", 1);
    fw_fbx_put_integer(tree, record, "WrapModeU", "enum", map->is_clamped);
    fw_fbx_put_integer(tree, record, "WrapModeV", "enum", map->is_clamped);
    fw_fbx_put_vector(tree, record, "Translation", "Vector", "A", fw_vec(map->offset[0], map->offset[1], 0));
    fw_fbx_put_vector(tree, record, "Scaling", "Vector", "A", fw_vec(map->scale[0], map->scale[1], 1));
    fw_fbx_add(tree, record, "Media", "N", name, "Video");
    fw_fbx_add(tree, record, "FileName", "S", name);
    fw_fbx_add(tree, record, "RelativeFilename", "S", name);
    return texture.id;
}

/* A texture takes the place of its colour. */
static fw_vec3 color_under(const fw_texture_map *map, const double color[3]) {
    return map->name ? fw_vec(1, 1, 1)
                     : fw_vec(fw_clamp(color[0], 0, 1), fw_clamp(color[1], 0, 1), fw_clamp(color[2], 0, 1));
}

static int64_t add_material(fw_fbx_document *document, const fw_material *material) {
    fw_fbx_tree *tree = document->tree;
    fw_fbx_object object = fw_fbx_add_object(document, "Material", "Material", material->name, "");
    fw_fbx_record *record = object.record;
    double opacity = fw_clamp(material->opacity, 0, 1),
           shininess = pow(10 * (1 - fw_clamp(material->roughness, 0, 1)), 2);
    fw_fbx_add(tree, record, "Version", "I", 102);
    fw_fbx_add(tree, record, "ShadingModel", "S", "phong");
    fw_fbx_add(tree, record, "MultiLayer", "I", 0);
    fw_fbx_put_vector(tree, record, "DiffuseColor", "Color", "A",
                      color_under(&material->maps[FW_MAP_COLOR], material->color));
    fw_fbx_put_vector(tree, record, "EmissiveColor", "Color", "A",
                      color_under(&material->maps[FW_MAP_EMISSION], material->emission));
    fw_fbx_put_vector(tree, record, "AmbientColor", "Color", "A", (fw_vec3){0});
    fw_fbx_put_vector(tree, record, "TransparentColor", "Color", "A", fw_vec(1, 1, 1));
    fw_fbx_put_number(tree, record, "TransparencyFactor", "A", 1 - opacity);
    fw_fbx_put_number(tree, record, "Opacity", "", opacity);
    fw_fbx_put_number(tree, record, "SpecularFactor", "A", 0.25);
    fw_fbx_put_number(tree, record, "ShininessExponent", "A", shininess);
    fw_fbx_put_number(tree, record, "Shininess", "", shininess);
    fw_fbx_put_number(tree, record, "ReflectionFactor", "A", fw_clamp(material->metalness, 0, 1));
    return object.id;
}

bool fw_fbx_add_materials(fw_fbx_document *document, const fw_palette *palette, int64_t *ids) {
    FW_SCOPED_ARENA(scratch);
    fw_fbx_tree *tree = document->tree;
    size_t count = palette->count * FW_MAP_KIND_COUNT;
    int64_t *videos = FW_NEW(tree->ctx, &scratch, int64_t, count);
    char(*names)[128] = fw_arena_allocate(tree->ctx, &scratch, count, sizeof *names, true);
    if (!videos || !names)
        return false;

    for (size_t m = 0; m < palette->count; m++) {
        const fw_texture_map *maps = palette->materials[m].maps;
        ids[m] = add_material(document, &palette->materials[m]);
        if (maps[FW_MAP_OTHER].name)
            fw_warn(tree->ctx, "dropped_data",
                    "only the textures of colour, opacity, emission and normals are carried over to fbx");
        for (size_t s = 0; s < FW_MAP_OTHER; s++) {
            /* Each image is embedded once. */
            const fw_texture_map *map = &maps[SLOTS[s].kind];
            uint32_t image = map->image.data ? palette->image_of_map[m * FW_MAP_KIND_COUNT + SLOTS[s].kind] : FW_NONE;
            if (!map->name)
                continue;
            if (image != FW_NONE && !videos[image]) {
                name_embedded(map, image, names[image], sizeof *names);
                videos[image] = add_video(document, names[image], map->image);
            }
            int64_t texture = add_texture(document, image != FW_NONE ? names[image] : map->name, map);
            fw_fbx_connect(tree, texture, ids[m], SLOTS[s].property);
            fw_fbx_connect(tree, image != FW_NONE ? videos[image] : add_video(document, map->name, (fw_bytes){0}),
                           texture, NULL);
        }
    }
    return !tree->has_failed;
}
