/* A glTF's materials, for another format to take over. */
#ifndef FW_FORMATS_GLTF_READ_MATERIALS_H
#define FW_FORMATS_GLTF_READ_MATERIALS_H

#include "formats/gltf/scene.h"
#include "formats/material.h"

/* It borrows the document's images. */
const fw_materials *fw_gltf_read_materials(fw_context *ctx, fw_arena *arena, const fw_gltf_scene *scene);

#endif
