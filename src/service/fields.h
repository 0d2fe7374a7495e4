/* Merges a request's JSON, parts and parameters into one object. */
#ifndef FW_SERVICE_FIELDS_H
#define FW_SERVICE_FIELDS_H

#include "service/call.h"

/* NULL if there is no such field. */
const fw_field *fw_find_field(const fw_field *fields, const char *name);

/* Sets call->fields. Unknown and repeated fields are errors. */
bool fw_gather_fields(fw_call *call);

#endif
