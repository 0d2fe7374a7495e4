/* Telling the motion of a head from that of its face, given markers on both. */
#ifndef FW_MOCAP_HEAD_MOTION_H
#define FW_MOCAP_HEAD_MOTION_H

#include "base/arena.h"
#include "numeric/pose.h"

typedef struct fw_markers {
    size_t frame_count, count;
    fw_vec3 *positions; /* frame by frame; x is NaN where a marker is missing */
} fw_markers;

static inline fw_vec3 *fw_markers_in(const fw_markers *markers, size_t frame) {
    return markers->positions + frame * markers->count;
}

static inline bool fw_is_seen(fw_vec3 marker) {
    return !isnan(marker.x);
}

typedef struct fw_skull_markers {
    const fw_vec3 *shape; /* where the markers are in the head's own frame */
    size_t count;
    bool with_scale;
    double *steadiness; /* from 1 for a marker that rides on the skull, toward 0 */
} fw_skull_markers;

/* The steadiness for a head that has none yet, from the whole take, so that the same markers hold the head in every
 * frame. */
double *fw_find_steadiness(fw_context *ctx, fw_arena *arena, const fw_markers *markers, const fw_skull_markers *head);

/* The pose that carries one frame's markers into the head's frame. `weights` is room for a number a marker. */
fw_pose fw_fit_head(const fw_skull_markers *head, const fw_vec3 *frame, double *weights);

#endif
