/* Bringing two takes of one head together by the part that an expression leaves still. */
#ifndef FW_REGISTRATION_SKULL_ALIGNMENT_H
#define FW_REGISTRATION_SKULL_ALIGNMENT_H

#include "mesh/surface.h"
#include "numeric/pose.h"

/* The pose that carries `reference` to `mesh`; exactly the identity if it is in place already. The landmarks on `mesh`
 * and their targets on `reference` give the start. Both meshes must have faces, and there must be a landmark. */
bool fw_align_skulls(fw_context *ctx, const fw_mesh *mesh, const fw_mesh *reference, const fw_vec3 *landmarks,
                     const fw_vec3 *targets, size_t count, bool with_scale, fw_pose *pose);

/* The same for surfaces. Sets `gap` to how closely the still part fits, in the reference's units. */
bool fw_align_surfaces(fw_context *ctx, const fw_surface *mesh, const fw_surface *reference, const fw_vec3 *landmarks,
                       const fw_vec3 *targets, size_t count, bool with_scale, fw_pose *pose, double *gap);

#endif
