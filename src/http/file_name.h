/* The name of an uploaded file, in the ways that clients encode it. */
#ifndef FW_HTTP_FILE_NAME_H
#define FW_HTTP_FILE_NAME_H

#include "base/arena.h"

/* From the parameters `filename` and `filename*` of a Content-Disposition; either may be empty. What does not decode to
 * text is taken to be the name as it stands. */
const char *fw_decode_file_name(fw_context *ctx, fw_arena *arena, fw_bytes plain, fw_bytes extended);

#endif
