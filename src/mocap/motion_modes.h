/* A take as a few fixed patterns of motion, mixed by weights that change from frame to frame. */
#ifndef FW_MOCAP_MOTION_MODES_H
#define FW_MOCAP_MOTION_MODES_H

#include "base/arena.h"
#include "base/vec3.h"

#define FW_MAX_MODES ((size_t)64)
/* As a share of the largest displacement. */
#define FW_MODE_TOLERANCE 1e-3

typedef struct fw_motion_modes {
    size_t count;    /* at least 1 */
    fw_vec3 *moves;  /* for each mode, one a landmark */
    double *weights; /* for each frame, one a mode, from 0 to 1 since some engines clamp them */
    double error;    /* the farthest that the mix misses a displacement by */
    bool is_exact;   /* to the tolerance */
} fw_motion_modes;

/* Finds as few modes as meet the tolerance, up to the limit. `moves` has `count` displacements for each frame. */
bool fw_motion_pca(fw_context *ctx, fw_arena *arena, const fw_vec3 *moves, size_t frame_count, size_t count,
                   fw_motion_modes *modes);

#endif
