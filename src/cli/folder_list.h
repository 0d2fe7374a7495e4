/* The meshes under a folder, and what each one's result is called. */
#ifndef FW_CLI_FOLDER_LIST_H
#define FW_CLI_FOLDER_LIST_H

#include "cli/arguments.h"

typedef struct fw_listed_file {
    const char *path;
    const char *name;             /* the end of the path, below the folder */
    const char *result_name;      /* the same with the result's suffix */
    const char *long_result_name; /* with both suffixes, for when two results would share a name */
    const char *format;           /* the result's, for a command that has a choice; else NULL */
    size_t size;
    int error; /* an errno, for what cannot be worked on */
} fw_listed_file;

typedef struct fw_folder_list {
    fw_listed_file *files;
    size_t count;
} fw_folder_list;

/* Lists the folder that is given as the mesh, in order of name. It passes over hidden files and folders, and over the
 * output's folder. */
bool fw_list_folder(fw_context *ctx, fw_arena *arena, const fw_file_command *command, const fw_arguments *arguments,
                    fw_folder_list *list);

#endif
