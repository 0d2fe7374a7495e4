/* The materials of a new glTF: one for each name that the mesh's faces have, as its file describes it. */
#ifndef FW_FORMATS_GLTF_MATERIALS_H
#define FW_FORMATS_GLTF_MATERIALS_H

#include "formats/gltf/editor.h"
#include "formats/material.h"

/* Only the maps that can be written keep their images. Warns of all that has to be left out. */
bool fw_gltf_choose_materials(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_palette *palette);

/* Adds the palette's materials, to a document that has its images and no materials. */
void fw_gltf_add_materials(fw_gltf_editor *editor, const fw_palette *palette);

/* Adds a material without a name, for the faces that have none. */
void fw_gltf_add_plain_material(fw_gltf_editor *editor, const fw_mesh *mesh);

#endif
