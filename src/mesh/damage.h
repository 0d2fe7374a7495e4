/* What a deformation did to a mesh that its user would not want. */
#ifndef FW_MESH_DAMAGE_H
#define FW_MESH_DAMAGE_H

#include "mesh/mesh.h"

typedef struct fw_damage {
    size_t flipped_triangles; /* those that face the other way, once the turn of the whole mesh is removed */
    uint32_t flipped_vertex;  /* a vertex of the first of them */
    double flipped_share;     /* their area, over the square of the mesh's diagonal */
    bool is_inside_out;       /* the enclosed volume changed its sign */
} fw_damage;

bool fw_assess_damage(fw_context *ctx, const fw_mesh *mesh, const fw_vec3 *moved, fw_damage *damage);

/* The same for a shape, in a time that goes by the part of the mesh that it moves. */
bool fw_assess_shape(fw_context *ctx, const fw_mesh *mesh, const fw_shape *shape, fw_damage *damage);

/* Says nothing of a few small flips, which any closing eyelid has. */
void fw_warn_of_damage(fw_context *ctx, const fw_mesh *mesh, const fw_damage *damage);

#endif
