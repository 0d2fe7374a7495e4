/* What morph targets add to the normals of a mesh that has one a vertex. */
#ifndef FW_MESH_SHAPE_NORMALS_H
#define FW_MESH_SHAPE_NORMALS_H

#include "mesh/mesh.h"

/* One result a shape. Only the faces that a shape moves cost time. */
fw_shape *fw_shape_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_shape *shapes, size_t count);

#endif
