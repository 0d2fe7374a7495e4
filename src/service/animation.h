/* A take that is ready to be written, and the two kinds of reply that it can become. */
#ifndef FW_SERVICE_ANIMATION_H
#define FW_SERVICE_ANIMATION_H

#include "formats/point_cache.h"
#include "service/warp_fields.h"

typedef struct fw_animation {
    fw_warp_request warp;
    const fw_rbf *rbf;
    fw_table table;       /* over the mesh's vertices */
    const fw_vec3 *moves; /* for each frame of the whole take, one a landmark */
    size_t frame_count;
    fw_span range; /* the frames to write */
    double fps;
} fw_animation;

/* Solves a range of `frame_count` sets of moves and prepares the table. Fails if a vertex could leave a float's range.
 */
const fw_weight_row *fw_solve_animation(fw_call *call, fw_animation *animation, const fw_vec3 *moves,
                                        size_t frame_count, fw_span range);

bool fw_stream_point_cache(fw_call *call, fw_animation *animation, fw_point_cache_format format);

/* Replies with the mesh, new morph targets and their weights over time. */
bool fw_reply_with_animated_mesh(fw_call *call, fw_animation *animation, fw_write_options options);

#endif
