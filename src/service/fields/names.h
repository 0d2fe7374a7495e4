/* A value that is one name or a list of them. */
#ifndef FW_SERVICE_FIELDS_NAMES_H
#define FW_SERVICE_FIELDS_NAMES_H

#include "service/call.h"

/* Follows "@part". */
bool fw_decode_names(fw_call *call, const fw_json *value, size_t limit, fw_names *names);

/* For a value within an object, where an @ is only text. */
bool fw_decode_plain_names(fw_call *call, const fw_json *value, size_t limit, fw_names *names);

/* An object whose values are names; or in any form of names, words such as "old=new". */
bool fw_decode_name_pairs(fw_call *call, const fw_json *value, size_t limit, fw_name_pairs *pairs);

#endif
