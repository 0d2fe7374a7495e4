/* HTTP's content codings, gzip and zstd: their names, and packing and unpacking a whole body. */
#ifndef FW_HTTP_CODING_H
#define FW_HTTP_CODING_H

#include "base/buffer.h"

/* From the least preferred to the most. */
typedef enum fw_coding {
    FW_CODING_IDENTITY,
    FW_CODING_GZIP,
    FW_CODING_ZSTD,
    FW_CODING_COUNT
} fw_coding;

const char *fw_coding_name(fw_coding coding);

/* False if the name is unknown. */
bool fw_find_coding(fw_bytes name, fw_coding *coding);

/* Replaces the body with what it unpacks to. `option` is the one that sets the limit on that size. */
bool fw_unpack(fw_context *ctx, fw_coding coding, size_t limit, const char *option, fw_buffer *body);

/* Replaces the body with its packed form, at a fast level. False, with the body as it was and no error to report, if
 * that takes more than `room` bytes or cannot be finished. */
bool fw_try_pack(fw_context *ctx, fw_coding coding, size_t room, fw_buffer *body);

#endif
