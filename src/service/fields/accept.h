/* The reply's format, as the Accept header asks for it. */
#ifndef FW_SERVICE_FIELDS_ACCEPT_H
#define FW_SERVICE_FIELDS_ACCEPT_H

#include "service/call.h"

/* Unless the field `format` is given, lets Accept replace *format by another of those for this kind of result. */
bool fw_follow_accept(fw_call *call, fw_result_kind kind, fw_output_format *format);

/* The q among the parameters of an item of Accept or Accept-Encoding: 1 if there is none, and 0 if it is no number. */
double fw_quality_of(fw_bytes parameters);

#endif
