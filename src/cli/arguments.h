/* The arguments of a command on local files, sorted before any file is read. */
#ifndef FW_CLI_ARGUMENTS_H
#define FW_CLI_ARGUMENTS_H

#include "cli/commands.h"
#include "cli/options.h"
#include "service/call.h"

typedef struct fw_flag {
    const fw_field *field;
    const char *value;
} fw_flag;

typedef struct fw_arguments {
    fw_options options;
    fw_flag *flags;
    size_t flag_count;
    const char *output; /* "-" for standard output */
    const char *report; /* may be NULL */
    bool is_quiet;
} fw_arguments;

bool fw_read_arguments(fw_context *ctx, fw_arena *arena, const fw_file_command *command, char **words,
                       fw_arguments *arguments);

#endif
