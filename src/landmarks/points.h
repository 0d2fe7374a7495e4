/* The 68 points of a face in iBUG's order (Sagonas et al. 2013), and their names. Sides are the character's own. */
#ifndef FW_LANDMARKS_POINTS_H
#define FW_LANDMARKS_POINTS_H

#include "base/vec3.h"

enum {
    FW_JAW_POINTS = 0, /* from the right ear to the left */
    FW_CHIN = 8,
    FW_BROW_POINTS = 17, /* five on each side, from right to left */
    FW_NOSE_POINTS = 27, /* four down the ridge, then five under the nostrils */
    FW_NOSE_TIP = 30,
    FW_NOSE_BASE = 33,
    FW_EYE_POINTS = 36, /* six on each side: from the eye's right corner over the top, and back underneath */
    FW_RIGHT_EYE_CORNER = 36,
    FW_LEFT_EYE_CORNER = 45,
    FW_OUTER_LIP_POINTS = 48, /* twelve, the same way round */
    FW_INNER_LIP_POINTS = 60, /* eight */
    FW_UPPER_LIP = 62,
    FW_LOWER_LIP = 66,
    FW_LANDMARK_COUNT = 68,
    FW_POINTS_PER_EYE = 6,
    FW_POINTS_PER_BROW = 5
};

const char *fw_landmark_name(size_t number);

/* In any letter case. FW_NONE for another name. */
uint32_t fw_landmark_number(fw_bytes name);

/* Its twin on the other side, or itself. */
size_t fw_mirrored_landmark(size_t number);

/* From the network's FW_FACE_POINTS. */
void fw_pick_landmarks(const fw_vec3 *points, fw_vec3 picked[FW_LANDMARK_COUNT]);

#endif
