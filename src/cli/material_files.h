/* The MTL files and textures beside an OBJ, and the textures beside an FBX. */
#ifndef FW_CLI_MATERIAL_FILES_H
#define FW_CLI_MATERIAL_FILES_H

#include "cli/inputs.h"

/* Adds those of `mesh`, if the result can hold them. Call it after all other inputs are there. */
bool fw_inputs_add_material_files(fw_inputs *inputs);

#endif
