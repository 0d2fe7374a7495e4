/* Carrying a geometry's layers over to new control points, polygons and edges. */
#ifndef FW_FORMATS_FBX_NEW_LAYERS_H
#define FW_FORMATS_FBX_NEW_LAYERS_H

#include "formats/fbx/layers.h"
#include "mesh/surgery.h"

/* What a layer may have its values for. */
typedef enum fw_fbx_domain {
    FW_FBX_CORNERS,
    FW_FBX_POINTS,
    FW_FBX_POLYGONS,
    FW_FBX_EDGES,
    FW_FBX_DOMAIN_COUNT
} fw_fbx_domain;

typedef struct fw_fbx_heir {
    fw_mix like; /* old items of its domain; FW_NONE for one that is wholly new, which has the next two */
    fw_vec3 normal;
    uint32_t material; /* among the model's */
} fw_fbx_heir;

typedef struct fw_fbx_heirs {
    size_t count;
    fw_fbx_heir *items;
} fw_fbx_heirs;

/* Rewrites every layer element, of whatever kind, for the items that each domain now has. */
bool fw_fbx_inherit_layers(fw_fbx_tree *tree, fw_fbx_record *geometry, const fw_fbx_heirs heirs[FW_FBX_DOMAIN_COUNT]);

/* Has the geometry say for each of its polygons which material it has. */
bool fw_fbx_spell_out_materials(fw_fbx_tree *tree, fw_fbx_record *geometry, const fw_fbx_polygons *polygons);

#endif
