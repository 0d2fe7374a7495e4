/* animate without landmarks: a take of weights, played on the mesh's own shapes. */
#ifndef FW_OPS_ANIMATE_SHAPES_H
#define FW_OPS_ANIMATE_SHAPES_H

#include "formats/point_cache.h"
#include "mocap/shape_playback.h"
#include "ops/edit.h"
#include "ops/stream.h"

typedef struct fw_shape_clip {
    fw_shape_playback playback;
    double fps, strength;
    size_t first, count; /* the frames to write */
} fw_shape_clip;

bool fw_clip_as_animation(fw_op *op, const fw_shape_clip *clip, fw_edit *edit);

/* The stream borrows the operation's arena, the mesh and the take. */
bool fw_clip_as_point_cache(fw_op *op, const fw_shape_clip *clip, fw_point_cache_format format, fw_stream *stream);

#endif
