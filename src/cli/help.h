/* What the commands on local files say of themselves. All of it comes from their operations' tables. */
#ifndef FW_CLI_HELP_H
#define FW_CLI_HELP_H

#include "cli/arguments.h"

void fw_print_command_help(const fw_file_command *command);

/* Every command and field as JSON, from which the man page and the OpenAPI schemas are made. */
bool fw_print_fields(fw_context *ctx, const fw_file_command *commands, size_t count);

#endif
