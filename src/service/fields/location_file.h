/* A list of locations that comes as a landmark file. */
#ifndef FW_SERVICE_FIELDS_LOCATION_FILE_H
#define FW_SERVICE_FIELDS_LOCATION_FILE_H

#include "service/fields/location_list.h"

/* Reads "@part", {"file": "@part", "format": …} or another tool's JSON into `list`, whose path is set. For a list in
 * the API's own JSON it leaves the count at 0, and *value is then that JSON. */
bool fw_decode_location_file(fw_call *call, fw_json *value, const fw_list_rules *rules, fw_location_list *list);

#endif
