/* The files that the inputs lead to. */
#ifndef FW_CLI_LINKED_FILES_H
#define FW_CLI_LINKED_FILES_H

#include "cli/inputs.h"

/* Adds the files that the flags' JSON names as "@name", and those that a glTF keeps beside it. */
bool fw_inputs_add_linked_files(fw_inputs *inputs);

/* The path of `name` in the folder of another file, or in the working directory if that is NULL. */
const char *fw_path_beside(fw_inputs *inputs, const char *file, const char *name);

/* Adds the file at `path` as `name`, if it exists and is inside the folder of `origin`, which links to it. */
bool fw_inputs_add_side_file(fw_inputs *inputs, const char *origin, const char *name, const char *path);

#endif
