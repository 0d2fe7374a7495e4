/* multipart/form-data (RFC 7578), split in place. libmicrohttpd's own parser misreads several common clients. */
#ifndef FW_HTTP_MULTIPART_H
#define FW_HTTP_MULTIPART_H

#include "service/service.h"

#define FW_MAX_PARTS ((size_t)2000)

/* `content_type` may be NULL. */
bool fw_is_multipart(const char *content_type);

/* Appends one fw_part for each part. Their contents point into the body, and the arena owns their names. */
bool fw_split_multipart(fw_context *ctx, fw_arena *arena, const char *content_type, fw_bytes body, fw_buffer *parts);

#endif
