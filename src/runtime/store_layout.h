/* The store's directory, for the store's own files. This is format 1, which every later release must read.
 *
 *   format            "facewarp store 1"
 *   meshes/ab/ab12…   each file as it was uploaded; its ctime is its last use
 *   drafts/           files still being written, named by 16 hex digits, each under its writer's flock
 *   usage             the ledger (store_ledger.h), which is rebuilt if it is absent or wrong
 *
 * What is made here is for the server's user alone, and for the folder's group too if the folder is set up for
 * sharing: setgid and writable by its group.
 *
 * Anything else is someone else's, and is left alone. The last use is the ctime because no copy can carry that over:
 * by their mtimes, the meshes of an old backup would expire as soon as it was restored. */
#ifndef FW_RUNTIME_STORE_LAYOUT_H
#define FW_RUNTIME_STORE_LAYOUT_H

#include <sys/stat.h>

#include "runtime/files.h"
#include "runtime/store_types.h"

/* A mesh's shard is the first byte of its id. */
#define FW_SHARD_COUNT 256

struct fw_store {
    int directory;
    mode_t mode; /* of new folders, and without its execute bits of new files */
    fw_store_limits limits;
    atomic_size_t meshes, bytes; /* as last seen */
};

typedef struct fw_store_path {
    char text[sizeof "meshes/ab/" + FW_DIGEST_HEX_LENGTH];
} fw_store_path;

fw_store_path fw_shard_path(unsigned shard);
fw_store_path fw_stored_mesh_path(const fw_digest *id);

typedef enum fw_store_access {
    FW_STORE_READING,
    FW_STORE_WRITING
} fw_store_access;

/* Whether an errno means only that a mesh is not there. */
bool fw_store_is_absence(int error);

/* These fail with the error that errno stands for. */
bool fw_store_fail(fw_context *ctx, fw_store_access access);
bool fw_store_fail_for_mesh(fw_context *ctx, const fw_digest *id, fw_store_access access);

/* Whether the error is that of a full or read-only store, which is still good for reading. */
static inline bool fw_store_took_no_write(const fw_context *ctx) {
    return ctx->error.code == FW_ERROR_STORE_FULL || ctx->error.code == FW_ERROR_STORE_READ_ONLY;
}

/* Fails if `size` more bytes would leave the disk too little for everything else on it. */
bool fw_store_check_disk(fw_context *ctx, const fw_store *store, size_t size);

/* Checks the format, and makes whatever is missing of it and the folders. */
bool fw_store_lay_out(fw_context *ctx, const fw_store *store);

/* The ids in a shard, in order, into an empty buffer. */
bool fw_store_list_shard(fw_context *ctx, const fw_store *store, unsigned shard, fw_buffer *ids);

/* Whole seconds since the last use. */
time_t fw_store_idle_time(const struct stat *mesh);
bool fw_store_has_expired(const fw_store *store, const struct stat *mesh);

/* The rest set errno and no other error. */
bool fw_store_stat(const fw_store *store, const fw_digest *id, struct stat *mesh);
bool fw_store_make_shard(const fw_store *store, unsigned shard);

/* Leaves the bytes on disk in an open draft. */
bool fw_store_write_draft(const fw_store *store, fw_bytes bytes, fw_draft *draft);
void fw_store_remove_abandoned_drafts(const fw_store *store);

#endif
