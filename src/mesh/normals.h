/* Carrying a file's own normals along with a deformation. */
#ifndef FW_MESH_NORMALS_H
#define FW_MESH_NORMALS_H

#include "mesh/mesh.h"

/* The mesh's normals, each turned as the faces that are shaded with it turn, so edited normals keep their look.
 * Corners with the same position and the same normal turn together: seams stay smooth and hard edges stay hard.
 * A normal whose faces do not turn is copied exactly. */
fw_vec3 *fw_follow_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved);

#endif
