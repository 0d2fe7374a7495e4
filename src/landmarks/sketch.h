/* The landmarks while they are being placed, in the face's coordinates. */
#ifndef FW_LANDMARKS_SKETCH_H
#define FW_LANDMARKS_SKETCH_H

#include "anatomy/anatomy.h"
#include "landmarks/points.h"

/* The doubt of a point, by what placed it. */
#define FW_DOUBT_ON_RIM 0.015
#define FW_DOUBT_READ 0.03     /* by the network, on a feature with clear edges */
#define FW_DOUBT_MEASURED 0.06 /* by the network on smooth skin, or from a cartoon's outline */
#define FW_DOUBT_GUESSED 0.15  /* from proportions or paint, or contradicted */

typedef enum fw_pin {
    FW_UNPINNED,
    FW_PINNED_TO_RIM,
    FW_PINNED_BY_USER
} fw_pin;

typedef struct fw_sketch {
    fw_vec3 places[FW_LANDMARK_COUNT];
    double doubts[FW_LANDMARK_COUNT];
    fw_pin pins[FW_LANDMARK_COUNT];
    fw_anchor anchors[FW_LANDMARK_COUNT]; /* in nodes; known for the points on rims, and in the end for all */
} fw_sketch;

/* The skin of the head alone. */
fw_front_view fw_view_of_skin(const fw_anatomy *anatomy);

/* The point of that which is nearest to a place. */
fw_anchor fw_nearest_skin(const fw_anatomy *anatomy, fw_vec3 place);

/* The point nearest to a place on the triangles that touch an anchor's. So it cannot cross to the other lip. */
fw_anchor fw_slide(const fw_anatomy *anatomy, fw_anchor from, fw_vec3 place);

/* The height, within reach of `y`, at which the skin lies deepest under what is above and below; `y` if it is flat. */
double fw_find_groove(const fw_front_view *view, double x, double y, double reach);

/* Moves a guess's inner lips to either side of the groove between lips that have no gap, if there is one. */
void fw_follow_groove(const fw_anatomy *anatomy, fw_sketch *guess);

/* The height, between two, at which the profile first reaches farthest in the direction that goes forward by 1 and
 * down by `down`. */
double fw_farthest_on_profile(const fw_anatomy *anatomy, double top, double bottom, double down);

/* Moves a human guess's jaw to where the profile has the chin. */
void fw_follow_chin(const fw_anatomy *anatomy, fw_sketch *guess);

/* Places the other points as the guess has them, bent to meet the pinned ones, and on a symmetric face the mirror
 * images of the user's. */
bool fw_bend_to_pins(fw_context *ctx, const fw_sketch *guess, bool is_symmetric, fw_sketch *sketch);

/* Makes the points that the user did not place mirror their twins. */
void fw_make_symmetric(const fw_anatomy *anatomy, fw_sketch *sketch);

/* Anchors each unpinned point to the nearest skin that is seen from the front. */
void fw_lay_on_skin(const fw_anatomy *anatomy, fw_sketch *sketch);

#endif
