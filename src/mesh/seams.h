/* Exporters split vertices along UV seams and hard edges, and STL splits them all. This finds the copies. */
#ifndef FW_MESH_SEAMS_H
#define FW_MESH_SEAMS_H

#include "mesh/mesh.h"

/* Disjoint sets (base/classes.h) of the vertices that are one point of the surface. Vertices join only along open
 * edges that coincide, and not where the two sides fold back to face each other, so lips that touch stay apart. */
uint32_t *fw_join_seams(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const uint32_t *triangles);

#endif
