/* Many capture systems write a marker that no camera sees as 0, 0, 0. */
#ifndef FW_MOCAP_OCCLUSION_H
#define FW_MOCAP_OCCLUSION_H

#include "mocap/head_motion.h"

/* Makes such positions missing, except for a marker that really rests at the origin or moves through it.
 * `shape` has each marker's place
 * at rest, or NaN. It is in the take's space if `rest_frame` is FW_NONE, and else in any pose and size. */
bool fw_hide_zeroed_markers(fw_context *ctx, const fw_markers *markers, const fw_vec3 *shape, uint32_t rest_frame);

#endif
