/* Runs an operation on local files, through the same service as the server's. */
#ifndef FW_CLI_FILE_COMMAND_H
#define FW_CLI_FILE_COMMAND_H

#include "cli/arguments.h"
#include "cli/exit.h"

fw_exit_code fw_run_file_command(const fw_file_command *command, char **arguments);

#endif
