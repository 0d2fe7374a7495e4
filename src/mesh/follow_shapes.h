/* What a mesh's own shapes become when the mesh is reshaped. */
#ifndef FW_MESH_FOLLOW_SHAPES_H
#define FW_MESH_FOLLOW_SHAPES_H

#include "mesh/mesh.h"

/* The mesh's shapes, with their deltas turned and stretched as the space that they cross is. Where nothing is reshaped
 * they stay exactly as they are. They borrow their names and lists of vertices. */
fw_shape *fw_follow_shapes(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved);

#endif
