/* A coarse copy of the skin that covers a mouth, to keep what is added behind it. */
#ifndef FW_SURGERY_COVER_H
#define FW_SURGERY_COVER_H

#include "anatomy/frame.h"

typedef struct fw_cover {
    size_t vertex_count, triangle_count;
    const fw_vec3 *places;   /* in the mouth's coordinates */
    const uint32_t *samples; /* for each vertex, one of the mesh's that it stands for */
    const uint32_t *triangles;
    bool is_lined; /* it has a mouth's lining too, so only its outermost layer counts */
} fw_cover;

/* The piece that `lip` is a vertex of, without the run of vertices from `skipped` to `skipped_end`. */
bool fw_find_cover(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_face_frame *frame, uint32_t lip,
                   size_t skipped, size_t skipped_end, fw_cover *cover);

/* A cover in some pose, as it is seen from a point in the middle of the mouth. */
typedef struct fw_room {
    const fw_bvh *bvh;
    fw_vec3 hub;
    bool is_lined;
} fw_room;

/* `deltas` has one for each of the mesh's vertices, or is NULL for the cover at rest. The caller sets the hub. */
bool fw_pose_cover(fw_context *ctx, fw_arena *arena, const fw_cover *cover, const fw_face_frame *frame,
                   const fw_vec3 *deltas, fw_room *room);

/* How far beyond a place the skin is: negative if the place is outside, and INFINITY if there is no skin that way. */
double fw_room_beyond(const fw_room *room, fw_vec3 place);

/* Draws a place toward the hub until it has this much room. */
fw_vec3 fw_keep_within(const fw_room *room, fw_vec3 place, double margin);

/* A motion in the mouth's coordinates. */
static inline fw_vec3 fw_motion_in(const fw_face_frame *frame, fw_vec3 motion) {
    return fw_scale(fw_vec(fw_dot(motion, frame->left), fw_dot(motion, frame->up), fw_dot(motion, frame->forward)),
                    1 / frame->span);
}

#endif
