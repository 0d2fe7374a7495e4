/* From recorded markers to the displacements of a mesh's landmarks. */
#ifndef FW_MOCAP_MARKERS_H
#define FW_MOCAP_MARKERS_H

#include "mocap/head_motion.h"

/* With neither kind of rest pose, markers are positions in the mesh's space. If they cannot be, frame 0 is the rest. */
typedef struct fw_marker_settings {
    const fw_vec3 *rest; /* one a marker; may be NULL */
    uint32_t rest_frame; /* FW_NONE for none */
    bool removes_head_motion;
    bool with_scale; /* the head's motion includes a change of size, as in tracked video */
} fw_marker_settings;

/* Replaces each position by its landmark's displacement, bridging gaps. Each marker must be seen at least once. */
bool fw_markers_to_moves(fw_context *ctx, const fw_markers *markers, const fw_vec3 *landmarks,
                         const fw_marker_settings *settings);

#endif
