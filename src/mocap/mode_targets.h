/* Morph targets for a take's modes under the surface kernel. The skin is linear in the landmarks' moves, so its targets
 * are the modes' own warps. Loose pieces are not, so theirs are those whose mix comes closest to the take's frames. */
#ifndef FW_MOCAP_MODE_TARGETS_H
#define FW_MOCAP_MODE_TARGETS_H

#include "mocap/motion_modes.h"
#include "rbf/rbf.h"

/* For each mode, one motion a vertex. `blocks` is the solution for the modes' moves. */
fw_vec3 *fw_fit_mode_targets(fw_context *ctx, fw_arena *arena, const fw_rbf *rbf, const fw_mesh *mesh,
                             const fw_weight_row *blocks, const fw_motion_modes *modes, size_t frame_count);

#endif
