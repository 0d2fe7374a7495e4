/* Uploaded files, in a directory, named by their SHA-256. Several threads and processes may share one.
 *
 *   format            "facewarp store 1"
 *   meshes/ab/ab12…   each file as it was uploaded
 *   drafts/           files still being written
 */
#ifndef FW_RUNTIME_STORE_H
#define FW_RUNTIME_STORE_H

#include "base/buffer.h"
#include "base/digest.h"

#define FW_STORE_FORMAT 1

typedef struct fw_store fw_store;

/* Creates the directory if need be. Refuses one from a later release. */
fw_store *fw_store_open(fw_context *ctx, fw_arena *arena, const char *path);

/* When this returns, the file is on disk. `id` must be the digest of the bytes. */
bool fw_store_put(fw_context *ctx, fw_store *store, const fw_digest *id, fw_bytes bytes, bool *is_new);

/* Fails with FW_ERROR_NOT_FOUND unless the file is there. */
bool fw_store_check(fw_context *ctx, fw_store *store, const fw_digest *id);

/* Reads into an empty buffer. A file that does not match its name counts as absent, so its owner uploads it again. */
bool fw_store_get(fw_context *ctx, fw_store *store, const fw_digest *id, fw_buffer *out);

bool fw_store_remove(fw_context *ctx, fw_store *store, const fw_digest *id);

typedef struct fw_store_usage {
    size_t meshes, bytes;
} fw_store_usage;

/* What the store held when it was last counted. Never touches the disk. */
fw_store_usage fw_store_usage_of(fw_store *store);

typedef struct fw_store_item {
    fw_digest id;
    size_t size;
} fw_store_item;

/* Up to *count items in order of id, from the first after `after`, which may be NULL. Sets *count. */
bool fw_store_list(fw_context *ctx, fw_store *store, const fw_digest *after, fw_store_item *items, size_t *count);

#endif
