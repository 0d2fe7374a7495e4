/* The file of --report. It always tells of the latest run, whether that succeeded or not, and never replaces an input.
 */
#ifndef FW_CLI_REPORT_FILE_H
#define FW_CLI_REPORT_FILE_H

#include "cli/arguments.h"
#include "cli/destination.h"
#include "cli/inputs.h"

typedef struct fw_report_file {
    const fw_arguments *arguments;
    const fw_inputs *inputs;
    fw_destination *destination; /* NULL until it is open, and once it is finished */
    bool is_refused;             /* it cannot or must not be written */
} fw_report_file;

/* Call once all inputs are read. An earlier report is replaced at once by one that says that this run has not finished,
 * which stands if the process is killed. */
bool fw_report_file_open(fw_context *ctx, fw_arena *arena, fw_report_file *file, const fw_destination *output);

/* `findings` are members of a JSON object. Follow with fw_report_file_finish. */
bool fw_report_file_write(fw_context *ctx, fw_report_file *file, fw_bytes findings);
bool fw_report_file_finish(fw_context *ctx, fw_report_file *file);

/* Writes the context's error with this detail, unless the file holds something other than a report. */
void fw_report_file_fail(const fw_context *ctx, fw_arena *arena, fw_report_file *file, const char *detail);

#endif
