/* Replying with an operation's result and its report. */
#ifndef FW_SERVICE_REPLIES_EDIT_H
#define FW_SERVICE_REPLIES_EDIT_H

#include "ops/output.h"
#include "service/call.h"

/* A JSON mesh gets the whole report as a member. */
bool fw_reply_with_edit(fw_call *call, const fw_edit *edit, const fw_output *output);

#endif
