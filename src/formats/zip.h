/* Zip archives, made in memory. */
#ifndef FW_FORMATS_ZIP_H
#define FW_FORMATS_ZIP_H

#include "base/buffer.h"

typedef struct fw_zip_entry {
    const char *name; /* any UTF-8; it is made safe and unique as a file name */
    fw_bytes content;
} fw_zip_entry;

/* `extension` follows each name. The same entries always give the same bytes. */
bool fw_write_zip(fw_context *ctx, const fw_zip_entry *entries, size_t count, const char *extension, fw_buffer *out);

#endif
