/* Follows "@name" to a part of the request, and refuses the parts that nothing used. */
#ifndef FW_SERVICE_PARTS_H
#define FW_SERVICE_PARTS_H

#include "base/text.h"
#include "service/call.h"

/* For telling what a part holds: its trimmed text, or of UTF-16 the start of that, which `room` then holds. */
fw_bytes fw_part_text(const fw_part *part, fw_text_peek *room);

/* True for a string such as "@name". */
bool fw_is_part_reference(const fw_json *value);

/* The part that such a string names. */
const fw_part *fw_referenced_part(fw_call *call, const fw_json *value);

/* Sets *stem to the name, without folder and extension, of the file that a value refers to, or to NULL if the value is
 * no part or the part came without a file name. */
bool fw_referenced_file_stem(fw_call *call, const fw_json *value, const char **stem);

/* If the value names a part, replaces it by the JSON in that part. */
bool fw_resolve_json(fw_call *call, fw_json *value);

/* Ends the decoding: a part that nothing referred to is an unknown field. */
bool fw_end_decoding(fw_call *call);

/* A field is often missing because its part is misspelt, so this adds the unused parts to that error. */
void fw_explain_missing_field(fw_call *call);

#endif
