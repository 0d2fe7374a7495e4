/* What the service and the library decide alike about a warp: the kernel that `auto` stands for, and the warnings. */
#ifndef FW_RBF_WARP_PLAN_H
#define FW_RBF_WARP_PLAN_H

#include "rbf/rbf.h"

typedef struct fw_warp_plan {
    const fw_mesh *mesh;
    fw_landmark_set landmarks;
    fw_rbf_settings settings;
    fw_vector_path path;
} fw_warp_plan;

/* Clears, with a warning, the settings that the kernel does not use. Layers turn `auto` into `layered`. */
void fw_drop_unused_settings(fw_context *ctx, fw_rbf_settings *settings);

/* True if the factorization may depend on the mesh's faces. */
bool fw_plan_uses_surface(const fw_warp_plan *plan);

/* Stands for all that the factorization depends on. `mesh_key` is needed only if the plan uses the surface. */
fw_digest fw_plan_digest(const fw_warp_plan *plan, const fw_digest *mesh_key);

/* The arena must be empty, since a surface that cannot serve `auto` is released again. The result borrows nothing. */
const fw_rbf *fw_factorize_plan(fw_context *ctx, fw_arena *arena, const fw_warp_plan *plan);

/* A solved warp, before strength and weights. */
typedef struct fw_warp_outcome {
    const fw_mesh *mesh;
    const fw_rbf *rbf;
    const uint32_t *numbers; /* as in fw_landmark_set */
    const fw_vec3 *moves;    /* one a landmark */
    const fw_vec3 *field;    /* one a vertex */
    const double *weights;   /* one a vertex, or NULL; a vertex of weight 0 is not looked at */
} fw_warp_outcome;

/* Warns of overshoot, and of close landmarks that a straight-line kernel pulls far apart. */
void fw_review_warp(fw_context *ctx, const fw_warp_outcome *outcome);

#endif
