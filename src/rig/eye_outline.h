/* The outline of an eye as it is seen from the front, in the face's coordinates. */
#ifndef FW_RIG_EYE_OUTLINE_H
#define FW_RIG_EYE_OUTLINE_H

#include "landmarks/landmarks.h"

/* Each rim is the cubic through the corners and two points between them. */
typedef struct fw_eye_outline {
    fw_vec3 corners[2]; /* the right one first */
    double rises[2][2]; /* of the lower rim and the upper, over the line between the corners, at a third and two thirds */
} fw_eye_outline;

/* From the eye's landmarks, which must be in order from right to left. */
fw_eye_outline fw_outline_through(const fw_vec3 points[FW_POINTS_PER_EYE]);

/* From 0 at the right corner to 1 at the left. */
static inline double fw_share_across(const fw_eye_outline *outline, double x) {
    return fw_clamp((x - outline->corners[0].x) / (outline->corners[1].x - outline->corners[0].x), 0, 1);
}

double fw_rim_height(const fw_eye_outline *outline, bool is_upper, double x);

static inline double fw_eye_height(const fw_eye_outline *outline) {
    return (outline->rises[1][0] + outline->rises[1][1] - outline->rises[0][0] - outline->rises[0][1]) / 2;
}

/* Draws it into the grooves that a sculptor leaves between the lids and the ball. On flat skin it stays. Returns
 * false for an eye that is shut, which has a groove where the lower rim would be and none above it. */
bool fw_fit_outline(const fw_front_view *skin, fw_eye_outline *outline);

/* Makes it larger all round. */
void fw_widen_outline(fw_eye_outline *outline, double margin);

#endif
