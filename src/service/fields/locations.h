/* Fields whose values are lists of locations. */
#ifndef FW_SERVICE_FIELDS_LOCATIONS_H
#define FW_SERVICE_FIELDS_LOCATIONS_H

#include "service/fields/location_list.h"

/* Takes a JSON list or a landmark file. */
bool fw_decode_locations(fw_call *call, const fw_json *value, const fw_list_rules *rules, fw_location_list *list);

#endif
