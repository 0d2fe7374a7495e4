/* A geometry's polygons, and the layers that give them normals, UVs, colours and materials. */
#ifndef FW_FORMATS_FBX_LAYERS_H
#define FW_FORMATS_FBX_LAYERS_H

#include "formats/fbx/scene.h"

/* A polygon of fewer than three corners is no face. Under a mirror, faces are wound the other way. */
typedef struct fw_fbx_polygons {
    size_t count, corner_count;
    uint32_t *starts;   /* for each polygon, and the end */
    uint32_t *vertices; /* for each corner */
    uint32_t *places;   /* for each corner, where it is among those of the instance's faces; or FW_NONE */
    size_t face_count, face_corner_count;
} fw_fbx_polygons;

bool fw_fbx_read_polygons(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_instance *instance,
                          fw_fbx_polygons *polygons);

typedef struct fw_fbx_layer_kind {
    const char *element, *values, *indices; /* the names of its records; it may have no indices */
    const char *fourths;                    /* of the array that holds each direction's w, or NULL */
    size_t width;
} fw_fbx_layer_kind;

extern const fw_fbx_layer_kind FW_FBX_NORMALS, FW_FBX_TANGENTS, FW_FBX_BINORMALS, FW_FBX_UVS, FW_FBX_COLORS,
    FW_FBX_MATERIALS;

typedef struct fw_fbx_layer {
    fw_fbx_array values; /* with 0 for what was no number, or out of range */
    uint32_t *slots;     /* for each corner, its value or FW_NONE */
} fw_fbx_layer;

/* `element` may be NULL, and the layer then has no values. */
bool fw_fbx_read_layer(fw_fbx_tree *tree, fw_arena *arena, const fw_fbx_polygons *polygons,
                       const fw_fbx_record *element, const fw_fbx_layer_kind *kind, fw_fbx_layer *layer);

#endif
