/* A coarse copy of a large mesh's surface, on which a solve costs the same whatever the mesh's size. */
#ifndef FW_MESH_COARSE_H
#define FW_MESH_COARSE_H

#include "mesh/surface.h"

/* The mesh's own surface if that is small. Else the nodes are some of its vertices, denser near the landmarks, and
 * include the corners of each landmark's triangle. There may be no landmarks. Gaps, as between lips, stay open. */
fw_surface *fw_coarse_surface(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_location *landmarks,
                              size_t landmark_count);

#endif
