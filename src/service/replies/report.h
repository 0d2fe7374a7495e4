/* An operation's findings and warnings as JSON. */
#ifndef FW_SERVICE_REPLIES_REPORT_H
#define FW_SERVICE_REPLIES_REPORT_H

#include "service/call.h"

/* The member "report" of a JSON reply, in full. */
void fw_put_report(const fw_call *call, fw_buffer *out);

/* The reply's summary, which must fit in a header. */
void fw_summarize_report(fw_call *call);

/* The two parts of a report, as members of an object that is open. */
void fw_put_findings(const fw_findings *findings, fw_buffer *out);
void fw_put_warnings(const fw_context *ctx, fw_buffer *out);

#endif
