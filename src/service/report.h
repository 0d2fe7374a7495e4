/* Ends the report, to which an operation has added its members, with the warnings. */
#ifndef FW_SERVICE_REPORT_H
#define FW_SERVICE_REPORT_H

#include "service/call.h"

/* The member "report" of a JSON reply, in full. */
void fw_put_report(const fw_call *call, fw_buffer *out);

/* The reply's summary, which must fit in a header. */
bool fw_summarize_report(fw_call *call);

/* The member "warnings" alone. */
void fw_put_warnings(const fw_context *ctx, fw_buffer *out);

#endif
