/* A face's own coordinates, in which this folder states all places and lengths. The origin is midway between the eyes,
 * at the depth of the lids; x points to the character's left, y up and z forward. The unit is the eye span, about 9 cm
 * on a person, whose lips are then at y = −0.75, chin at −1.3, brows at 0.25 and ears at z = −1. */
#ifndef FW_ANATOMY_FRAME_H
#define FW_ANATOMY_FRAME_H

#include "mesh/bvh.h"

/* The distance between the middles of the eyes, in eye spans. */
#define FW_EYE_DISTANCE 0.7

/* Sides are the character's own. */
enum {
    FW_RIGHT,
    FW_LEFT
};

typedef struct fw_face_frame {
    fw_vec3 origin;
    fw_vec3 left, up, forward; /* unit */
    double span;
} fw_face_frame;

static inline fw_vec3 fw_to_face(const fw_face_frame *frame, fw_vec3 position) {
    fw_vec3 offset = fw_scale(fw_sub(position, frame->origin), 1 / frame->span);
    return fw_vec(fw_dot(offset, frame->left), fw_dot(offset, frame->up), fw_dot(offset, frame->forward));
}

static inline fw_vec3 fw_face_direction(const fw_face_frame *frame, fw_vec3 v) {
    return fw_add_scaled(fw_add_scaled(fw_scale(frame->left, v.x), frame->up, v.y), frame->forward, v.z);
}

static inline fw_vec3 fw_from_face(const fw_face_frame *frame, fw_vec3 place) {
    return fw_add_scaled(frame->origin, fw_face_direction(frame, place), frame->span);
}

static inline double fw_eye_x(size_t side) {
    return side == FW_LEFT ? FW_EYE_DISTANCE / 2 : -FW_EYE_DISTANCE / 2;
}

/* Some triangles, seen from the front without perspective. */
typedef struct fw_front_view {
    const fw_face_frame *frame;
    const fw_bvh *bvh;
    bool (*shows)(const void *argument, uint32_t node); /* as in fw_ray */
    const void *argument;
} fw_front_view;

typedef struct fw_sight {
    fw_hit side;
    double z; /* −INFINITY where there is nothing */
    fw_anchor anchor;
} fw_sight;

static inline fw_sight fw_look_at(const fw_front_view *view, double x, double y) {
    /* From just beyond the longest nose, so that a raised hand hides nothing, and a hair off the plane of symmetry,
     * where a ray could slip between two triangles. */
    const fw_vec3 start = fw_vec(x + 1e-6, y + 2e-6, 1);
    fw_ray ray = {fw_from_face(view->frame, start), fw_scale(view->frame->forward, -1), view->shows, view->argument};
    fw_ray_hit hit = fw_bvh_trace(view->bvh, &ray);
    return (fw_sight){hit.side, start.z - hit.distance / view->frame->span, hit.anchor};
}

#endif
