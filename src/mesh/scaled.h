/* A mesh in another unit. */
#ifndef FW_MESH_SCALED_H
#define FW_MESH_SCALED_H

#include "mesh/mesh.h"

/* Has its own lengths, and borrows the rest. It is for reading only, so it has no file. */
const fw_mesh *fw_mesh_scaled(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, double factor);

#endif
