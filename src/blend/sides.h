/* The left and right of shapes: mirror images, and halves. */
#ifndef FW_BLEND_SIDES_H
#define FW_BLEND_SIDES_H

#include "anatomy/frame.h"

/* For each place of a mesh, the one that mirrors it in the plane x = 0 of a frame. */
typedef struct fw_twins fw_twins;

fw_twins *fw_find_twins(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame);

/* Replaces deltas, one a vertex, by their mirror image. Sets *asymmetry to the mean distance, in the frame's spans,
 * between what then moves and the image of its twin. */
bool fw_mirror_deltas(fw_context *ctx, const fw_twins *twins, fw_vec3 *deltas, double *asymmetry);

/* Where `shape` moves a loose piece as a solid, or not at all, gives the piece's twin the mirror image of that in
 * `deltas`, which has one a vertex. */
bool fw_mirror_solids(fw_context *ctx, const fw_twins *twins, const fw_shape *shape, fw_vec3 *deltas);

static inline fw_vec3 fw_mirror_direction(const fw_face_frame *frame, fw_vec3 direction) {
    return fw_add_scaled(direction, frame->left, -2 * fw_dot(direction, frame->left));
}

static inline fw_vec3 fw_mirror_point(const fw_face_frame *frame, fw_vec3 point) {
    return fw_add(frame->origin, fw_mirror_direction(frame, fw_sub(point, frame->origin)));
}

/* The mesh's positions and faces as a mirror shows them, with the faces still turned outward. */
fw_mesh *fw_mirror_mesh(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame);

/* The part of a shape on one side, fading out across the middle so that the two add up to it. It has no name. */
bool fw_half_of_shape(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame,
                      const fw_shape *shape, size_t side, fw_shape *half);

#endif
