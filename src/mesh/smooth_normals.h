/* Normals for a mesh whose file has none. */
#ifndef FW_MESH_SMOOTH_NORMALS_H
#define FW_MESH_SMOOTH_NORMALS_H

#include "mesh/mesh.h"

/* A face in this smoothing group is shaded flat. */
#define FW_FLAT_SHADING 0

/* One a corner, of any length: the area-weighted normal of the faces of its smoothing group that meet there, also
 * across seams. `smoothing_groups` has one a face, or is NULL if all are in one. */
fw_vec3 *fw_smooth_normals(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions,
                           const uint32_t *smoothing_groups);

#endif
