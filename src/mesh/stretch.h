/* How a deformation turns and stretches the surface around each vertex, for what is attached there to follow. */
#ifndef FW_MESH_STRETCH_H
#define FW_MESH_STRETCH_H

#include "mesh/mesh.h"
#include "numeric/matrix.h"

typedef struct fw_stretch fw_stretch;

/* Vertices in one place get one answer, so that seams stay closed. */
const fw_stretch *fw_measure_stretch(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *moved);

/* NULL where the surface only shifts, or where there is none. */
const fw_mat3 *fw_stretch_at(const fw_stretch *stretch, size_t vertex);

#endif
