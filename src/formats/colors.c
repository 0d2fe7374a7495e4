#include "formats/colors.h"

#include "base/classes.h"
#include "formats/gltf/color.h"
#include "formats/gltf/scene.h"
#include "formats/image.h"
#include "formats/material.h"
#include "formats/mesh_file.h"

/* Blended materials are drawn where they are at least this opaque, so one sees through lenses and visors. */
#define BLEND_CUTOFF 0.5F
/* A float has no fraction left in a larger texture coordinate. */
#define LARGEST_UV 1e6

/* A material as its file has it. The last of a list stands for none. */
typedef struct recipe {
    fw_swatch swatch;
    fw_bytes image;
    double offset[2], scale[2]; /* from a mesh's UVs to the texture, with v running down */
    bool is_used;
} recipe;

typedef struct palette {
    size_t count;
    recipe *recipes;
    uint32_t *of_face;
} palette;

static bool make_palette(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, size_t count, palette *self) {
    *self = (palette){count + 1, FW_NEW(ctx, arena, recipe, count + 1),
                      fw_arena_unset_indices(ctx, arena, mesh->face_count)};
    for (size_t m = 0; self->recipes && m <= count; m++)
        self->recipes[m] = (recipe){.swatch.color = {{1, 1, 1, 1}}, .offset = {0, 1}, .scale = {1, -1}};
    return self->recipes && self->of_face;
}

static void assign(const palette *self, size_t first_face, size_t face_count, uint32_t material) {
    for (size_t f = first_face; f < first_face + face_count; f++)
        self->of_face[f] = material;
}

static fw_color from_linear(const double rgb[3], double opacity) {
    fw_color color = {{0, 0, 0, (float)fw_clamp(opacity, 0, 1)}};
    for (size_t c = 0; c < 3; c++)
        color.rgba[c] = (float)fw_srgb_from_linear(fw_clamp(rgb[c], 0, 1));
    return color;
}

/* OBJ and FBX name their materials in groups. */
static bool read_library(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, palette *self) {
    const fw_materials *library = mesh->file ? mesh->file->materials : NULL;
    size_t count = library ? library->count : 0;
    const char **names = FW_NEW(ctx, arena, const char *, count + mesh->group_count);
    if (!names || !make_palette(ctx, arena, mesh, count, self))
        return false;
    for (size_t m = 0; m < count; m++) {
        const fw_material *material = &library->items[m];
        const fw_texture_map *map = &material->maps[FW_MAP_COLOR];
        recipe *own = &self->recipes[m];
        names[m] = material->name;
        own->swatch.color = from_linear(map->image.data ? (double[]){1, 1, 1} : material->color, material->opacity);
        own->swatch.cutoff = material->opacity < 1 || material->maps[FW_MAP_OPACITY].name ? BLEND_CUTOFF : 0;
        own->swatch.is_clamped = map->is_clamped;
        *own = (recipe){
            own->swatch, map->image, {map->offset[0], 1 - map->offset[1]}, {map->scale[0], -map->scale[1]}, false};
    }

    for (size_t g = 0; g < mesh->group_count; g++)
        names[count + g] = mesh->groups[g].name;
    const uint32_t *first = fw_first_equal_names(ctx, arena, names, count + mesh->group_count);
    for (size_t g = 0; first && g < mesh->group_count; g++)
        if (mesh->groups[g].kind == FW_GROUP_MATERIAL && first[count + g] < count)
            assign(self, mesh->groups[g].first_face, mesh->groups[g].face_count, first[count + g]);
    return first != NULL;
}

static double number_or(const cJSON *node, double absent) {
    return cJSON_IsNumber(node) ? fw_clamp(node->valuedouble, -LARGEST_UV, LARGEST_UV) : absent;
}

static double item_or(const cJSON *owner, const char *key, int index, double absent) {
    return number_or(cJSON_GetArrayItem(fw_gltf_get(owner, key), index), absent);
}

typedef struct gltf_lists {
    const fw_gltf_document *document;
    fw_gltf_list textures, images, samplers;
} gltf_lists;

static const cJSON *item_of(const fw_gltf_list *list, uint32_t index) {
    return index < list->count ? list->items[index].node : NULL;
}

static void read_gltf_material(const gltf_lists *lists, const cJSON *material, recipe *own) {
    enum {
        CLAMP_TO_EDGE = 33071
    };
    const cJSON *shading = fw_gltf_get(material, "pbrMetallicRoughness");
    double factor[4];
    for (int c = 0; c < 4; c++)
        factor[c] = item_or(shading, "baseColorFactor", c, 1);
    own->swatch.color = from_linear(factor, factor[3]);
    const char *mode = cJSON_GetStringValue(fw_gltf_get(material, "alphaMode"));
    if (mode && strcmp(mode, "BLEND") == 0)
        own->swatch.cutoff = BLEND_CUTOFF;
    else if (mode && strcmp(mode, "MASK") == 0)
        own->swatch.cutoff = (float)number_or(fw_gltf_get(material, "alphaCutoff"), 0.5);

    /* A mesh has only the first set of UVs. */
    const cJSON *reference = fw_gltf_get(shading, "baseColorTexture");
    const cJSON *texture = item_of(&lists->textures, fw_gltf_index(reference, "index"));
    uint32_t image = fw_gltf_index(texture, "source");
    if (image >= lists->images.count || number_or(fw_gltf_get(reference, "texCoord"), 0) != 0)
        return;
    uint32_t view = fw_gltf_index(item_of(&lists->images, image), "bufferView");
    own->image = view == FW_NONE ? lists->document->images[image] : lists->document->views[view].bytes;
    own->swatch.is_clamped =
        fw_gltf_index(item_of(&lists->samplers, fw_gltf_index(texture, "sampler")), "wrapS") == CLAMP_TO_EDGE;

    const cJSON *transform = fw_gltf_get(fw_gltf_get(reference, "extensions"), "KHR_texture_transform");
    own->scale[0] = item_or(transform, "scale", 0, 1);
    own->scale[1] = -item_or(transform, "scale", 1, 1);
    own->offset[0] = item_or(transform, "offset", 0, 0);
    own->offset[1] = item_or(transform, "offset", 1, 0) - own->scale[1];
}

static bool read_gltf(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, palette *self) {
    const fw_gltf_scene *scene = mesh->file->layout;
    const fw_gltf_document *document = scene->document;
    gltf_lists lists = {.document = document};
    if (!make_palette(ctx, arena, mesh, document->materials.count, self) ||
        !fw_gltf_list_of(ctx, arena, &document->root, "textures", &lists.textures) ||
        !fw_gltf_list_of(ctx, arena, &document->root, "images", &lists.images) ||
        !fw_gltf_list_of(ctx, arena, &document->root, "samplers", &lists.samplers))
        return false;
    for (size_t m = 0; m < document->materials.count; m++)
        read_gltf_material(&lists, document->materials.items[m].node, &self->recipes[m]);

    for (size_t i = 0; i < scene->instance_count; i++) {
        for (size_t p = 0; p < scene->instances[i].primitive_count; p++) {
            const fw_gltf_primitive *primitive = &scene->instances[i].primitives[p];
            uint32_t material = fw_gltf_index(primitive->json->node, "material");
            assign(self, primitive->first_face, primitive->face_count, material);

            /* The reader has applied the transform to quantized UVs already. */
            const cJSON *uvs = item_of(&document->accessors, fw_gltf_attribute(primitive->json->node, "TEXCOORD_0"));
            recipe *own = material == FW_NONE ? NULL : &self->recipes[material];
            if (own && uvs && fw_gltf_index(uvs, "componentType") != FW_GLTF_FLOAT)
                *own = (recipe){own->swatch, own->image, {0, 1}, {1, -1}, false};
        }
    }
    return true;
}

static void paint_corner(const fw_mesh *mesh, const recipe *material, size_t corner, size_t k,
                         fw_painted_triangle *triangle) {
    uint32_t index = fw_mesh_corner_uv(mesh, corner);
    fw_uv uv = index == FW_NONE ? (fw_uv){0, 0} : mesh->uvs[index];
    for (size_t axis = 0; axis < 2; axis++) {
        double place = material->offset[axis] + material->scale[axis] * (axis ? uv.v : uv.u);
        triangle->uvs[k][axis] = (float)fw_clamp(place, -LARGEST_UV, LARGEST_UV);
    }

    /* Under a texture, vertex colours are more often a shader's data than a tint. */
    bool is_tinted = mesh->colors && !material->image.size;
    for (size_t c = 0; c < 4; c++)
        triangle->colors[k][c] =
            (uint8_t)(255 * (is_tinted ? fw_clamp(mesh->colors[mesh->corners[corner]].rgba[c], 0, 1) : 1));
}

/* Materials often share an image, which is decoded once. */
static bool decode_textures(fw_context *ctx, fw_arena *arena, const palette *self, fw_swatch *swatches) {
    FW_SCOPED_ARENA(scratch);
    fw_bytes *images = FW_NEW(ctx, &scratch, fw_bytes, self->count);
    for (size_t m = 0; images && m < self->count; m++)
        images[m] = self->recipes[m].is_used ? self->recipes[m].image : (fw_bytes){0};
    const uint32_t *first = images ? fw_first_equal_keys(ctx, &scratch, images, sizeof *images, self->count) : NULL;
    if (!first)
        return false;

    size_t pixels_left = FW_MAX_TEXTURE_PIXELS;
    for (size_t m = 0; m < self->count; m++) {
        swatches[m] = self->recipes[m].swatch;
        swatches[m].texture = swatches[first[m]].texture;
        size_t pixels = first[m] == m ? fw_count_image_pixels(images[m]) : 0;
        if (pixels == 0 || pixels > pixels_left)
            continue;
        pixels_left -= pixels;
        if (!fw_read_image(ctx, arena, images[m], FW_TEXTURE_SIDE, &swatches[m].texture) || !fw_check_running(ctx))
            return false;
    }
    return true;
}

static bool is_plain(const fw_painted_triangle *triangles, size_t count) {
    for (const fw_painted_triangle *t = triangles; t < triangles + count; t++) {
        bool is_alike = !t->swatch->texture.pixels && memcmp(t->colors, triangles->colors, sizeof t->colors) == 0;
        for (size_t c = 0; c < 4; c++)
            is_alike &= t->swatch->color.rgba[c] == triangles->swatch->color.rgba[c];
        if (!is_alike)
            return false;
    }
    return true;
}

bool fw_read_colors(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *triangles, size_t count,
                    const fw_painted_triangle **paint) {
    FW_SCOPED_ARENA(scratch);
    palette materials;
    *paint = NULL;
    if (!(mesh->file && fw_is_gltf_format(mesh->file->format) ? read_gltf : read_library)(ctx, &scratch, mesh,
                                                                                          &materials))
        return false;
    if (materials.count == 1 && !mesh->colors)
        return true;
    fw_swatch *swatches = FW_NEW(ctx, arena, fw_swatch, materials.count);
    fw_painted_triangle *painted = FW_NEW_UNSET(ctx, arena, fw_painted_triangle, count);
    if (!swatches || !painted)
        return false;

    /* Face f's first triangle is number face_starts[f] − 2f. */
    size_t face = 0;
    for (size_t t = 0; t < count; t++) {
        while (mesh->face_starts[face + 1] - 2 * (face + 1) <= triangles[t])
            face++;
        size_t m = fw_min_size(materials.of_face[face], materials.count - 1);
        materials.recipes[m].is_used = true;
        painted[t].swatch = &swatches[m];
        for (size_t k = 0; k < 3; k++)
            paint_corner(mesh, &materials.recipes[m], k ? triangles[t] + 2 * face + k : mesh->face_starts[face], k,
                         &painted[t]);
    }
    if (!decode_textures(ctx, arena, &materials, swatches))
        return false;
    *paint = is_plain(painted, count) ? NULL : painted;
    return true;
}
