/* Wavefront MTL: the materials that an OBJ names, in the terms of metallic-roughness shading. */
#ifndef FW_FORMATS_OBJ_MTL_H
#define FW_FORMATS_OBJ_MTL_H

#include "formats/codec.h"
#include "formats/material.h"

/* Reads the libraries that mtllib statements name, and finds every image that they name. It borrows the images. */
const fw_materials *fw_mtl_read(fw_context *ctx, fw_arena *arena, const fw_bytes *libraries, size_t count,
                                const fw_companions *companions);

#endif
