/* A decoded list of locations as the operations take it. */
#ifndef FW_SERVICE_FIELDS_LANDMARKS_H
#define FW_SERVICE_FIELDS_LANDMARKS_H

#include "service/location_field.h"

bool fw_as_landmarks(fw_call *call, const fw_location_list *list, fw_landmark_list *landmarks);

#endif
