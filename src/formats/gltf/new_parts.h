/* The parts that a surgery adds, as primitives. */
#ifndef FW_FORMATS_GLTF_NEW_PARTS_H
#define FW_FORMATS_GLTF_NEW_PARTS_H

#include "formats/gltf/new_vertices.h"

/* Appends them to the host's mesh, so that they share its node, its skin and its morph targets. */
bool fw_gltf_add_parts(fw_gltf_surgeon *surgeon, const fw_gltf_instance *instance, cJSON *mesh);

#endif
