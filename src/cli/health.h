/* facewarp health */
#ifndef FW_CLI_HEALTH_H
#define FW_CLI_HEALTH_H

#include "cli/exit.h"

fw_exit_code fw_health_command(char **arguments);

#endif
