#include "cli/exit.h"

#include "cli/terminal.h"

fw_exit_code fw_exit_with_error(const fw_context *ctx, fw_exit_code code) {
    fw_say("%s", ctx->error.detail);
    return code;
}

bool fw_asks_for_help(char **arguments) {
    for (; *arguments; arguments++)
        if (strcmp(*arguments, "--help") == 0 || strcmp(*arguments, "-h") == 0)
            return true;
    return false;
}
