/* facewarp serve */
#ifndef FW_CLI_SERVE_H
#define FW_CLI_SERVE_H

#include "cli/exit.h"

fw_exit_code fw_serve_command(char **arguments);

#endif
