/* FBX's Phong materials and their textures, to and from metallic-roughness ones. */
#ifndef FW_FORMATS_FBX_MATERIALS_H
#define FW_FORMATS_FBX_MATERIALS_H

#include "formats/fbx/document.h"
#include "formats/material.h"

/* One for each Material object, by its rank and with a name of its own. Images may be borrowed from the file. */
const fw_materials *fw_fbx_read_materials(const fw_fbx_document *document, fw_arena *arena);

/* Adds the materials, and sets their identifiers. An image is embedded, or else named for the importer to find. */
bool fw_fbx_add_materials(fw_fbx_document *document, const fw_palette *palette, int64_t *ids);

/* The name of a new file's UVs. */
#define FW_FBX_UV_SET "map1"

#endif
