/* The points that the caller knows, by their numbers. */
#ifndef FW_LANDMARKS_GIVEN_H
#define FW_LANDMARKS_GIVEN_H

#include "landmarks/points.h"
#include "mesh/location.h"

/* An anchor is in the mesh's vertices. */
typedef struct fw_given_landmarks {
    bool is_given[FW_LANDMARK_COUNT];
    fw_location locations[FW_LANDMARK_COUNT];
} fw_given_landmarks;

#endif
