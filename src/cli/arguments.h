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

typedef struct fw_shard {
    size_t index, count; /* a count of 0 if none is given */
} fw_shard;

typedef struct fw_arguments {
    fw_options options;
    fw_field_list fields;
    fw_flag *flags;
    size_t flag_count;
    const char *output;  /* "-" for standard output */
    const char *report;  /* may be NULL */
    const char *preview; /* may be NULL */
    bool is_quiet;
    bool is_batch; /* the mesh is a folder, and so are the three paths above */
    fw_shard shard;
} fw_arguments;

/* True for the fields of a command that can make shapes, which takes --preview. */
static inline bool fw_makes_shapes(const fw_field_list *fields) {
    return fw_find_field(fields->rows, "existing");
}

/* The first flag for this field, or NULL. */
fw_flag *fw_find_flag(const fw_arguments *arguments, const char *name);

/* A picture goes only to such a file, so that a slip cannot put it in a mesh's place. */
bool fw_names_png(const char *path);

bool fw_read_arguments(fw_context *ctx, fw_arena *arena, const fw_file_command *command, char **words,
                       fw_arguments *arguments);

#endif
