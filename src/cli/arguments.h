/* The arguments of a command on local files, sorted before any file is read. */
#ifndef FW_CLI_ARGUMENTS_H
#define FW_CLI_ARGUMENTS_H

#include "cli/options.h"
#include "service/call.h"

/* An operation on local files. Its flags are the operation's fields. */
typedef struct fw_file_command {
    const char *name;
    const fw_operation *operation;
    bool is_route; /* too, under the same name */
} fw_file_command;

typedef struct fw_flag {
    const fw_field *field;
    const char *value;
} fw_flag;

typedef struct fw_arguments {
    fw_options options;
    fw_field_list fields;
    fw_flag *flags;
    size_t flag_count;
    const char *output; /* "-" for standard output */
    const char *report; /* may be NULL */
    bool is_quiet;
} fw_arguments;

bool fw_read_arguments(fw_context *ctx, fw_arena *arena, const fw_file_command *command, char **words,
                       fw_arguments *arguments);

#endif
