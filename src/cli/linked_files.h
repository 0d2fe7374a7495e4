/* The files that the inputs lead to. */
#ifndef FW_CLI_LINKED_FILES_H
#define FW_CLI_LINKED_FILES_H

#include "cli/inputs.h"

/* Adds the files that the flags' JSON names as "@name", and those that a glTF keeps beside it. */
bool fw_inputs_add_linked_files(fw_inputs *inputs);

#endif
