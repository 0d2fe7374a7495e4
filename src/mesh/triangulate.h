/* Triangles that cover each polygon, for formats that hold nothing else. */
#ifndef FW_MESH_TRIANGULATE_H
#define FW_MESH_TRIANGULATE_H

#include "mesh/mesh.h"

/* fw_mesh_triangle_count(mesh) triangles, each three indices into mesh->corners and wound as its face is. A face of n
 * corners gives its n - 2 in turn: a fan from the first corner if it is convex at `positions`. What cannot be cut
 * properly, because it crosses itself or (with a warning) is too intricate, is fanned too. */
uint32_t *fw_triangulate(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_vec3 *positions);

#endif
