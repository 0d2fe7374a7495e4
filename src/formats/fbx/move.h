/* What the moving of an instance's surface and of its shapes share. */
#ifndef FW_FORMATS_FBX_MOVE_H
#define FW_FORMATS_FBX_MOVE_H

#include "formats/fbx/job.h"
#include "mesh/stretch.h"

typedef struct fw_fbx_mover {
    fw_fbx_job *job;
    const fw_stretch *stretch; /* NULL if no vertex moves */
    const fw_fbx_instance *before, *after;
} fw_fbx_mover;

/* What becomes of a direction at one of the instance's control points: in the world, as the surface stretches. */
static inline fw_vec3 fw_fbx_stretched(const fw_fbx_mover *self, size_t vertex, fw_vec3 local) {
    const fw_mat3 *stretch = self->stretch ? fw_stretch_at(self->stretch, self->before->first_vertex + vertex) : NULL;
    fw_vec3 world = fw_mat3_apply(&fw_fbx_to_world(self->before, vertex)->linear, local);
    return stretch ? fw_mat3_apply(stretch, world) : world;
}

/* Brings the instance's channels up to date with the mesh's own shapes. In-betweens follow. */
bool fw_fbx_move_shapes(const fw_fbx_mover *self);

#endif
