/* The fields `frames` and `rest`: a take whose markers are paired with the landmarks. */
#ifndef FW_SERVICE_FIELDS_TAKE_H
#define FW_SERVICE_FIELDS_TAKE_H

#include "mocap/markers.h"
#include "service/fields/location_list.h"

typedef struct fw_paired_take {
    fw_markers markers; /* one a landmark, in their order */
    fw_marker_settings settings;
    double fps; /* 0 if the take does not say */
} fw_paired_take;

/* Drops from `landmarks` those that are unplaced, or whose marker is never seen or has no rest position. */
bool fw_decode_take(fw_call *call, fw_location_list *landmarks, fw_paired_take *paired);

#endif
