/* The reply's format, as the field `format` or the Accept header asks for it. */
#ifndef FW_SERVICE_FORMAT_FIELD_H
#define FW_SERVICE_FORMAT_FIELD_H

#include "formats/mesh_file.h"
#include "service/call.h"

/* Picks one of `count` formats by the `format` field, else by Accept, else leaves *choice as it is. */
bool fw_choose_format(fw_call *call, const fw_format_info *const *formats, size_t count, size_t *choice);

/* The q among the parameters of an item of Accept or Accept-Encoding: 1 if there is none, and 0 if it is no number. */
double fw_quality_of(fw_bytes parameters);

#endif
