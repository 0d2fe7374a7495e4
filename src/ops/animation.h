/* A take that is ready to be written, and the two kinds of result that it can become. */
#ifndef FW_OPS_ANIMATION_H
#define FW_OPS_ANIMATION_H

#include "formats/point_cache.h"
#include "ops/edit.h"
#include "ops/stream.h"
#include "ops/warp.h"

typedef struct fw_animation {
    fw_warp_request warp;
    const fw_rbf *rbf;
    fw_basis_matrix table; /* over the mesh's vertices; only its tiling serves the surface kernel */
    fw_vec3 *fields;       /* for the surface kernel: the frames that were last prepared, one motion a vertex */
    const fw_vec3 *moves;  /* for each frame of the whole take, one a landmark */
    size_t frame_count;
    fw_span range; /* the frames to write */
    double fps;
} fw_animation;

/* Solves a range of `frame_count` sets of moves and prepares the table. Fails if a vertex could leave a float's range.
 */
const fw_weight_row *fw_solve_animation(fw_op *op, fw_animation *animation, const fw_vec3 *moves, size_t frame_count,
                                        fw_span range);

/* Makes room to prepare this many frames at once. */
bool fw_reserve_frames(fw_op *op, fw_animation *animation, size_t count);

/* Comes before fw_animation_tile for some frames of a block. They must fit the room that was reserved. */
bool fw_prepare_frames(fw_context *ctx, fw_animation *animation, const fw_weight_row *block, fw_span frames);

/* As fw_basis_matrix_multiply, for any kernel. */
void fw_animation_tile(const fw_animation *animation, size_t tile, const fw_weight_row *block, fw_span frames,
                       fw_tile_row *motion);

bool fw_animation_as_point_cache(fw_op *op, fw_animation *animation, fw_point_cache_format format, fw_stream *stream);

/* New morph targets, and their weights over time. */
bool fw_animation_as_shapes(fw_op *op, fw_animation *animation, fw_edit *edit);

#endif
