/* The reply's format, as the field `format` or the Accept header asks for it. */
#ifndef FW_SERVICE_FORMAT_FIELD_H
#define FW_SERVICE_FORMAT_FIELD_H

#include "formats/mesh_file.h"
#include "service/call.h"

/* Picks one of `count` formats by the `format` field, else by Accept, else leaves *choice as it is. */
bool fw_choose_format(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice);

#endif
