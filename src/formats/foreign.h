/* Files that people bring as meshes, and that no reader here takes. */
#ifndef FW_FORMATS_FOREIGN_H
#define FW_FORMATS_FOREIGN_H

#include "base/context.h"

/* Once reading has failed: if the file is one of those, the error says which, and what to do. */
void fw_explain_foreign_file(fw_context *ctx, fw_bytes bytes);

#endif
