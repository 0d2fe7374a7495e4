/* Materials in the terms of metallic-roughness shading, as they pass from one format to another. */
#ifndef FW_FORMATS_MATERIAL_H
#define FW_FORMATS_MATERIAL_H

#include "formats/codec.h"

typedef enum fw_map_kind {
    FW_MAP_COLOR,
    FW_MAP_EMISSION,
    FW_MAP_NORMAL,
    FW_MAP_OPACITY,
    FW_MAP_OTHER, /* the last of any other kind */
    FW_MAP_KIND_COUNT
} fw_map_kind;

typedef struct fw_texture_map {
    const char *name; /* of the image's file; NULL if there is no such map */
    fw_bytes image;   /* without data if it was not sent */
    double offset[2], scale[2];
    double strength;
    bool is_clamped;
} fw_texture_map;

typedef struct fw_material {
    const char *name;
    double color[3], emission[3];
    double opacity, roughness, metalness;
    fw_texture_map maps[FW_MAP_KIND_COUNT];
} fw_material;

/* What a face has without a material, and a material where its file is silent. */
#define FW_PLAIN_MATERIAL ((fw_material){.color = {0.8, 0.8, 0.8}, .opacity = 1, .roughness = 0.7})

typedef struct fw_materials {
    size_t count;
    const fw_material *items;
    const char *missing_library; /* the first that was not sent, or NULL */
    const uint32_t *of_face;     /* the item of each face, or FW_NONE; NULL if the mesh's groups name them */
} fw_materials;

/* The same materials, with the images that they lack if those are among the companions. */
const fw_materials *fw_with_images(fw_context *ctx, fw_arena *arena, const fw_materials *materials,
                                   const fw_companions *companions);

/* The materials of a new file. */
typedef struct fw_palette {
    size_t count, image_count;
    fw_material *materials;
    uint32_t *of_group;     /* for each group of the mesh, its material or FW_NONE */
    uint32_t *image_of_map; /* for each material and each kind of map that it has an image for */
    fw_bytes *images;       /* each once */
} fw_palette;

/* For the faces of a mesh that have none. It has no name. */
fw_material fw_plain_material(const fw_mesh *mesh);

/* One for each material that the mesh's faces have, as its file describes it. Warns of those that it does not. */
bool fw_choose_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_palette *palette);

/* Fills in the palette's images. */
bool fw_list_images(fw_context *ctx, fw_arena *arena, fw_palette *palette);

/* For each face, its material in the palette or FW_NONE. */
uint32_t *fw_face_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_palette *palette);

#endif
