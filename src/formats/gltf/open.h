/* From bytes to a checked glTF document, with its buffers found and unpacked. */
#ifndef FW_FORMATS_GLTF_OPEN_H
#define FW_FORMATS_GLTF_OPEN_H

#include "formats/gltf/document.h"

const fw_gltf_document *fw_gltf_open(fw_context *ctx, fw_arena *arena, fw_bytes bytes, const fw_companions *companions);

#endif
