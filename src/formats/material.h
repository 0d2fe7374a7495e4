/* Materials in the terms of metallic-roughness shading, as they pass from one format to another. */
#ifndef FW_FORMATS_MATERIAL_H
#define FW_FORMATS_MATERIAL_H

#include "base/util.h"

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
} fw_materials;

#endif
