/* Uploaded files, in a directory, named by their SHA-256. Several threads and processes may share one.
 * store_layout.h describes the directory. */
#ifndef FW_RUNTIME_STORE_H
#define FW_RUNTIME_STORE_H

#include "runtime/store_types.h"

/* Creates the directory if need be, and starts a thread that sweeps it. Refuses one from a later release. */
fw_store *fw_store_open(fw_context *ctx, fw_arena *arena, const char *path, fw_store_limits limits);

/* When this returns, the file is on disk and counts as used. `id` must be the digest of the bytes. */
bool fw_store_put(fw_context *ctx, fw_store *store, const fw_digest *id, fw_bytes bytes, bool *is_new);

/* Puts off the file's expiry, without reading it. Fails with FW_ERROR_NOT_FOUND if it is absent or has expired. */
bool fw_store_use(fw_context *ctx, fw_store *store, const fw_digest *id);

/* Uses the file and reads it into an empty buffer. One that does not match its name counts as absent, so its owner
 * uploads it again. */
bool fw_store_get(fw_context *ctx, fw_store *store, const fw_digest *id, fw_buffer *out);

bool fw_store_remove(fw_context *ctx, fw_store *store, const fw_digest *id);

/* Never touches the disk. This process's changes show at once, and those of others within about a second. */
fw_store_usage fw_store_usage_of(fw_store *store);

/* Up to *count items in order of id, from the first after `after`, which may be NULL. Sets *count. */
bool fw_store_list(fw_context *ctx, fw_store *store, const fw_digest *after, fw_store_item *items, size_t *count);

#endif
