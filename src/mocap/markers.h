/* From recorded markers to the displacements of a mesh's landmarks. */
#ifndef FW_MOCAP_MARKERS_H
#define FW_MOCAP_MARKERS_H

#include "mocap/marker_tracking.h"

/* Replaces each position by its landmark's displacement, bridging gaps. Each marker must be seen at least once. */
bool fw_markers_to_moves(fw_context *ctx, const fw_markers *markers, const fw_vec3 *landmarks,
                         const fw_marker_settings *settings);

#endif
