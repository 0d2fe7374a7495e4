/* Meshes that must share their vertex order. */
#ifndef FW_SERVICE_TOPOLOGY_H
#define FW_SERVICE_TOPOLOGY_H

#include "service/mesh_field.h"

/* Decodes a mesh, refusing another vertex count than that of `base` and warning of other connectivity. */
const fw_input_mesh *fw_decode_matching_mesh(fw_call *call, const fw_json *value, const fw_mesh *base,
                                             const char *base_name);

#endif
