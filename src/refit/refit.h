/* Carrying hair, teeth or clothes from one shape of a body to another. */
#ifndef FW_REFIT_REFIT_H
#define FW_REFIT_REFIT_H

#include "mesh/mesh.h"

/* It borrows nothing and never changes, so caches and threads can share it. */
typedef struct fw_refit fw_refit;

/* `parts` is NULL, or has a number below `part_count` for each vertex of a part that keeps its shape and FW_NONE for
 * the others. Parts that share a seam become one. Warns if the mesh lies far from the body. */
fw_refit *fw_refit_bind(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_mesh *body,
                        const uint32_t *parts, size_t part_count);

/* From one position for each vertex of the body, one motion for each vertex of the mesh. */
bool fw_refit_apply(fw_context *ctx, const fw_refit *refit, const fw_vec3 *after, fw_vec3 *motions);

/* The same, from one motion for each vertex of the body. */
bool fw_refit_follow(fw_context *ctx, const fw_refit *refit, const fw_vec3 *body_motions, fw_vec3 *motions);

/* The least distance between a vertex of the mesh and the body. */
double fw_refit_gap(const fw_refit *refit);

#endif
