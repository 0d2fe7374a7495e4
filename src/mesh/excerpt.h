/* A part of a mesh, in triangles and no finer than is wanted, so that work on it costs the same for any mesh. */
#ifndef FW_MESH_EXCERPT_H
#define FW_MESH_EXCERPT_H

#include "mesh/mesh.h"

typedef struct fw_excerpt {
    fw_mesh *mesh;       /* positions and triangles alone; there may be none */
    uint32_t *sources;   /* for each triangle, the one that it was, in rising order */
    uint32_t *vertex_of; /* for each vertex of the whole, what became of it, or FW_NONE */
} fw_excerpt;

/* Takes the triangles that may reach into a ball, whose radius may be INFINITY. If they are more than `enough`, it
 * clusters their vertices on a grid (Rossignac and Borrel 1993) to leave about that many. Only vertices that hang
 * together within a cell merge, so lips and loose pieces stay apart. */
bool fw_excerpt_mesh(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, fw_vec3 centre, double radius,
                     size_t enough, fw_excerpt *excerpt);

#endif
