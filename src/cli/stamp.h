/* A hidden file beside a result that says what it was made from, so that a folder's next run can skip it. Times of
 * files are not asked, since copying and unpacking change them at will. */
#ifndef FW_CLI_STAMP_H
#define FW_CLI_STAMP_H

#include "base/digest.h"
#include "cli/arguments.h"
#include "cli/inputs.h"

typedef struct fw_stamp {
    const char *path;
    fw_digest_text recipe; /* of the command, its flags and every file that it reads */
} fw_stamp;

typedef enum fw_result_state {
    FW_RESULT_DUE,
    FW_RESULT_CURRENT,
    FW_RESULT_FOREIGN /* a file has its name, but no stamp, so it may be someone's work */
} fw_result_state;

bool fw_stamp_for(fw_inputs *inputs, const char *command, const char *output, fw_stamp *stamp);

/* A report or a preview that is asked for must be there too. */
fw_result_state fw_stamp_compare(const fw_stamp *stamp, const fw_arguments *arguments);

/* Before the result is written, so that a kill in between leaves it due. */
bool fw_stamp_begin(fw_context *ctx, const fw_stamp *stamp);

bool fw_stamp_finish(fw_context *ctx, const fw_stamp *stamp);

/* After a failure: removes a stamp that stands beside nothing. */
void fw_stamp_abandon(const fw_stamp *stamp, const char *output);

#endif
