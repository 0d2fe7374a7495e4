/* The skeleton and skin of a new glTF. */
#ifndef FW_FORMATS_GLTF_WRITE_SKIN_H
#define FW_FORMATS_GLTF_WRITE_SKIN_H

#include "formats/gltf/editor.h"
#include "formats/gltf/split.h"

/* Adds a node for each of the mesh's joints, and gives node 0 their skin. `to_gltf` turns and scales positions. */
bool fw_gltf_add_skeleton(fw_gltf_editor *editor, const fw_mesh_output *output, const fw_mat3 *to_gltf);

/* Adds JOINTS_n and WEIGHTS_n for these vertices to a primitive's attributes. */
bool fw_gltf_add_influences(fw_gltf_editor *editor, const fw_mesh *mesh, const fw_split_vertex *vertices, size_t count,
                            cJSON *attributes);

#endif
