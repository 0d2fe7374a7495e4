/* Fills in an operation's request by its table of fields. */
#ifndef FW_SERVICE_FIELDS_REQUEST_H
#define FW_SERVICE_FIELDS_REQUEST_H

#include "service/call.h"

/* `request` is the struct that the operation's table describes, zeroed but for any default that the table cannot
 * know. Fields that have no member are left to the caller, who then ends the decoding. */
bool fw_decode_request(fw_call *call, void *request);

/* As fw_decode_request, for a table that is not the operation's own. */
bool fw_decode_table(fw_call *call, const fw_field *table, void *request);

#endif
