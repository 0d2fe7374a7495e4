/* What the moving of a primitive's attributes and of its morph targets share. */
#ifndef FW_FORMATS_GLTF_MOVE_H
#define FW_FORMATS_GLTF_MOVE_H

#include "formats/gltf/job.h"
#include "mesh/stretch.h"

typedef enum fw_gltf_role {
    FW_GLTF_POSITION,
    FW_GLTF_NORMAL,
    FW_GLTF_TANGENT,
    FW_GLTF_ROLE_COUNT
} fw_gltf_role;

extern const char *const FW_GLTF_ROLE_NAMES[FW_GLTF_ROLE_COUNT];

typedef struct fw_gltf_mover {
    fw_gltf_job *job;
    const fw_stretch *stretch; /* NULL if no tangent, and no morph target's normal, needs it */
    /* What each of the mesh's shapes does to normals by its geometry alone; NULL if no target has normals. */
    const fw_shape *old_shading, *new_shading;

    /* The primitive at hand. */
    const fw_gltf_block *before, *after;
    bool is_turned;         /* its way to the world has changed */
    const cJSON *primitive; /* as the source has it */
    fw_arena scratch;
    double *bases[FW_GLTF_ROLE_COUNT];
} fw_gltf_mover;

/* Decodes an attribute of the primitive, if it has that one, and NORMAL with TANGENT. */
bool fw_gltf_load_base(fw_gltf_mover *self, fw_gltf_role role);

/* A loaded attribute's value at one of the block's vertices, as it was and as it is to be. */
fw_vec3 fw_gltf_old_base(const fw_gltf_mover *self, fw_gltf_role role, size_t v);
fw_vec3 fw_gltf_new_base(const fw_gltf_mover *self, fw_gltf_role role, size_t v);

/* The stretch around a vertex, from the block's old space to its new one. */
fw_mat3 fw_gltf_local_stretch(const fw_gltf_mover *self, size_t v);

/* Sets, for each role, the accessor that a morph target gets, or FW_NONE if it keeps its own. */
bool fw_gltf_move_target(fw_gltf_mover *self, const cJSON *target, size_t shape, uint32_t made[FW_GLTF_ROLE_COUNT]);

#endif
