/* The outline of an eye as it is seen from the front, in the face's coordinates. */
#ifndef FW_RIG_EYE_OUTLINE_H
#define FW_RIG_EYE_OUTLINE_H

#include "landmarks/landmarks.h"
#include "mesh/raster.h"

/* Each rim is the cubic through the corners and two points between them. */
typedef struct fw_eye_outline {
    fw_vec3 corners[2]; /* the right one first */
    double rises[2]
                [2]; /* of the lower rim and the upper, over the line between the corners, at a third and two thirds */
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

/* The skin, to be seen from the front. */
typedef struct fw_eye_view {
    fw_front_view relief;
    const fw_figure *painted; /* NULL if it is all of one colour */
} fw_eye_view;

typedef struct fw_eye_findings {
    bool is_shut;
    double bare_lid; /* the height of the skin between a painted eye and its painted brow; else INFINITY */
} fw_eye_findings;

/* Draws it around what is painted in other colours than the skin, or else into the grooves that a sculptor leaves
 * between the lids and the ball. On bare, flat skin it stays. A shut eye has one groove, and none above that. */
bool fw_fit_outline(fw_context *ctx, const fw_eye_view *view, fw_eye_outline *outline, fw_eye_findings *found);

/* Makes it larger at the top by one margin, at the sides by twice that, and to the bottom by another. */
fw_eye_outline fw_widen_outline(fw_eye_outline outline, double margin, double lower_margin);

#endif
