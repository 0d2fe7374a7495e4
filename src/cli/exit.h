/* How a subcommand ends. Each takes the NULL-terminated arguments after its name, and returns one of these codes. */
#ifndef FW_CLI_EXIT_H
#define FW_CLI_EXIT_H

#include "base/context.h"

typedef enum fw_exit_code {
    FW_EXIT_OK = 0,
    FW_EXIT_FAILURE = 1, /* of the system: a file, a port, memory */
    FW_EXIT_USAGE = 2,
    FW_EXIT_BAD_INPUT = 3,
    FW_EXIT_UNSOLVABLE = 4
} fw_exit_code;

/* Prints the context's error, and returns the code. */
fw_exit_code fw_exit_with_error(const fw_context *ctx, fw_exit_code code);

/* If so, a subcommand prints its help and does nothing else. */
bool fw_asks_for_help(char **arguments);

#endif
