/* A flag for many shapes may name a folder, a pattern of files, or a shape of the mesh. */
#ifndef FW_CLI_SHAPE_FILES_H
#define FW_CLI_SHAPE_FILES_H

#include "cli/arguments.h"

/* Replaces each such flag by one for every file or name that it stands for. A folder with a neutral head among its
 * files, such as ICT-FaceKit's, gives `source` too, whichever of the two flags names it. */
bool fw_expand_shape_flags(fw_context *ctx, fw_arena *arena, const fw_file_command *command, fw_arguments *arguments);

#endif
