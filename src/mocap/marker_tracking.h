/* Following the head through a take, to bridge the gaps in its markers and to remove its motion. */
#ifndef FW_MOCAP_MARKER_TRACKING_H
#define FW_MOCAP_MARKER_TRACKING_H

#include "mocap/head_motion.h"

#define FW_MARKERS_FOR_A_POSE 3

/* With neither kind of rest pose, markers are positions in the mesh's space. If they cannot be, frame 0 is the rest. */
typedef struct fw_marker_settings {
    const fw_vec3 *rest; /* one a marker; may be NULL */
    uint32_t rest_frame; /* FW_NONE for none */
    bool removes_head_motion;
    bool with_scale; /* the head's motion includes a change of size, as in tracked video */
} fw_marker_settings;

static inline size_t fw_count_seen(const fw_vec3 *points, size_t count) {
    size_t seen = 0;
    for (size_t i = 0; i < count; i++)
        seen += fw_is_seen(points[i]);
    return seen;
}

/* Fills every gap, and then carries the markers into the head's frame if that is asked for.
 * `shape` is the markers at rest. */
bool fw_clean_markers(fw_context *ctx, const fw_markers *markers, const fw_vec3 *shape,
                      const fw_marker_settings *settings);

#endif
