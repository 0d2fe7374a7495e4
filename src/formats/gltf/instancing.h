/* Reading and writing EXT_mesh_gpu_instancing. */
#ifndef FW_FORMATS_GLTF_INSTANCING_H
#define FW_FORMATS_GLTF_INSTANCING_H

#include "formats/gltf/job.h"

/* The places where a node shows its mesh. Without instancing they are NULL, and their count is 1. */
bool fw_gltf_read_copies(fw_gltf_decoder *decoder, fw_arena *arena, const cJSON *node, const fw_gltf_mesh_copy **result,
                         size_t *count);

/* Turns a node's copies into child nodes if any of them changes. `changes` has a flag for each instance. */
bool fw_gltf_expand_copies(fw_gltf_job *job, const bool *changes);

#endif
