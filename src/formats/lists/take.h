/* A take: where each marker is in each frame, from a TRC or CSV file. */
#ifndef FW_FORMATS_LISTS_TAKE_H
#define FW_FORMATS_LISTS_TAKE_H

#include "base/arena.h"
#include "base/vec3.h"

/* Frames times markers: an hour of 90 markers at 60 frames a second. */
#define FW_MAX_TAKE_POSITIONS ((size_t)20000000)

typedef struct fw_take {
    size_t frame_count, marker_count;
    const char **names; /* NULL if the file has none */
    fw_vec3 *positions; /* frame by frame; x is NaN for a missing marker */
    double fps;         /* 0 if not stated */
} fw_take;

/* Reads TRC, a table with a row for each frame, or one with a row for each marker in each frame. A take has at least
 * one frame and one marker, and frames that the file skips are there with every marker missing.
 * Errors name the line; the caller adds the part. */
bool fw_read_take(fw_context *ctx, fw_arena *arena, fw_bytes text, fw_take *take);

#endif
