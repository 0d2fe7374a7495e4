/* Runs a command on every mesh in a folder. Each gets a process of its own, so no file can take the others down. */
#ifndef FW_CLI_BATCH_H
#define FW_CLI_BATCH_H

#include "cli/arguments.h"
#include "cli/exit.h"

/* How one file's process ends, besides the codes of a command. */
enum {
    FW_EXIT_WARNED = 10,
    FW_EXIT_SKIPPED
};

/* `run_one` is called in the new process, after `arguments` has been changed to name one file and its results. */
fw_exit_code fw_run_batch(fw_context *ctx, fw_arena *arena, const fw_file_command *command, fw_arguments *arguments,
                          int (*run_one)(void *self), void *self);

#endif
