/* Merges a request's JSON, parts and parameters into one object. */
#ifndef FW_SERVICE_FIELDS_GATHER_H
#define FW_SERVICE_FIELDS_GATHER_H

#include "service/call.h"

/* The fields that a request for the operation may have. */
void fw_list_accepted_fields(const fw_operation *operation, fw_field_list *list);

/* Sets call->fields. Unknown and repeated fields are errors. */
bool fw_gather_fields(fw_call *call);

#endif
