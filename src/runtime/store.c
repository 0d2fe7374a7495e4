#include "runtime/store.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "runtime/log.h"
#include "runtime/store_ledger.h"
#include "runtime/store_sweeper.h"

static void close_store(void *store) {
    close(((fw_store *)store)->directory);
}

static bool forget_error(fw_context *ctx) {
    ctx->error = (fw_error){0};
    return true;
}

/* A full disk may get room later, and a read-only store serves what it has. A read-only folder that is no store is a
 * mistake, which is better told now than at the first upload. */
static bool prepare(fw_context *ctx, fw_store *store) {
    struct stat folder;
    if (fstat(store->directory, &folder) != 0)
        return fw_store_fail(ctx, FW_STORE_READING);
    bool is_shared = (folder.st_mode & S_ISGID) && (folder.st_mode & S_IWGRP);
    store->mode = S_IRWXU | (is_shared ? S_IRWXG : 0);

    FW_SCOPED_LEDGER(ledger, store);
    if (fw_store_lay_out(ctx, store) && fw_ledger_lock(ctx, &ledger))
        return true;
    fw_error_code code = ctx->error.code;
    bool is_read_only = code == FW_ERROR_STORE_READ_ONLY && faccessat(store->directory, "format", F_OK, 0) == 0;
    if (!is_read_only && code != FW_ERROR_STORE_FULL && code != FW_ERROR_BUSY)
        return false;
    if (is_read_only)
        store->limits.expiry = 0; /* no use could be recorded */
    fw_log(FW_LOG_WARNING, "uploads will be refused while %s", ctx->error.detail);
    return forget_error(ctx);
}

fw_store *fw_store_open(fw_context *ctx, fw_arena *arena, const char *path, fw_store_limits limits) {
    fw_store *store = FW_NEW(ctx, arena, fw_store, 1);
    if (!store)
        return NULL;
    store->limits = limits;
    store->directory = fw_make_directories(path, S_IRWXU) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (store->directory < 0)
        fw_set_error(ctx, FW_ERROR_IO, "cannot open the store: %s", strerror(errno));
    else if (fw_arena_defer(ctx, arena, close_store, store) && prepare(ctx, store) &&
             fw_store_start_sweeper(ctx, arena, store))
        return store;
    fw_prefix_error(ctx, "%s", path);
    return NULL;
}

fw_store_usage fw_store_usage_of(fw_store *store) {
    return (fw_store_usage){store->meshes, store->bytes};
}

static bool is_there(const fw_store *store, const fw_digest *id, struct stat *mesh) {
    if (!fw_store_stat(store, id, mesh))
        return false;
    errno = ENOENT;
    return !fw_store_has_expired(store, mesh);
}

/* Even with no expiry set, so that setting one later spares the meshes that are in use. A sweep judges and removes a
 * mesh under the lock, so it cannot miss a use that is recorded under the lock too. */
static bool record_use(fw_context *ctx, fw_store *store, const fw_digest *id, const struct stat *mesh) {
    if (fw_store_idle_time(mesh) == 0)
        return true;
    FW_SCOPED_LEDGER(ledger, store);
    if (store->limits.expiry > 0 && !fw_ledger_lock(ctx, &ledger))
        return false;
    return utimensat(store->directory, fw_stored_mesh_path(id).text, NULL, 0) == 0 ||
           fw_store_fail_for_mesh(ctx, id, FW_STORE_WRITING);
}

bool fw_store_use(fw_context *ctx, fw_store *store, const fw_digest *id) {
    struct stat mesh;
    if (!is_there(store, id, &mesh))
        return fw_store_fail_for_mesh(ctx, id, FW_STORE_READING);
    return record_use(ctx, store, id, &mesh) || (fw_store_took_no_write(ctx) && forget_error(ctx));
}

bool fw_store_get(fw_context *ctx, fw_store *store, const fw_digest *id, fw_buffer *out) {
    if (!fw_store_use(ctx, store, id))
        return false;
    if (!fw_read_file(store->directory, fw_stored_mesh_path(id).text, SIZE_MAX / 4, out))
        return fw_buffer_check(ctx, out) && fw_store_fail_for_mesh(ctx, id, FW_STORE_READING);
    fw_digest found = fw_digest_of(fw_buffer_bytes(out));
    if (fw_digest_equal(&found, id))
        return true;
    fw_log(FW_LOG_ERROR, "the store's file %s is damaged and will not be served", fw_stored_mesh_path(id).text);
    return fw_fail(ctx, FW_ERROR_NOT_FOUND, "the stored mesh %s is damaged; upload it again", fw_digest_format(id).hex);
}

static bool holds_exactly(const fw_store *store, const fw_digest *id, fw_bytes bytes) {
    int descriptor = openat(store->directory, fw_stored_mesh_path(id).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char piece[64 * FW_KIB];
    ssize_t count;
    while ((count = read(descriptor, piece, sizeof piece)) > 0 && (size_t)count <= bytes.size &&
           memcmp(piece, bytes.data, (size_t)count) == 0)
        bytes = fw_bytes_from(bytes, (size_t)count);
    close(descriptor);
    return count == 0 && bytes.size == 0;
}

/* Locks the ledger, and gives what the mesh's shard will hold with it. A file that replaces another always has room. */
static bool find_room(fw_context *ctx, fw_ledger *ledger, const fw_digest *id, size_t size, fw_store_usage *after) {
    if (!fw_ledger_lock(ctx, ledger))
        return false;
    *after = ledger->shards[id->bytes[0]];
    struct stat old;
    if (fw_store_stat(ledger->store, id, &old)) {
        after->bytes += size - fw_min_size(size, (size_t)old.st_size);
        return true;
    }
    after->meshes++;
    after->bytes += size;
    size_t quota = ledger->store->limits.quota;
    size_t used = fw_ledger_total(ledger).bytes;
    return quota == 0 || size <= quota - fw_min_size(quota, used) ||
           fw_fail(ctx, FW_ERROR_STORE_FULL,
                   "the store holds %zu bytes, and %zu more would pass its quota of %zu; delete meshes that are no "
                   "longer needed, or raise --store-quota",
                   used, size, quota);
}

/* Ends the draft. */
static bool admit(fw_context *ctx, fw_store *store, const fw_digest *id, size_t size, fw_draft *draft) {
    FW_SCOPED_LEDGER(ledger, store);
    unsigned shard = id->bytes[0];
    fw_store_usage after;
    /* Uploads that were written side by side may each have seen the same free space. */
    bool has_room =
        find_room(ctx, &ledger, id, size, &after) && (store->limits.quota > 0 || fw_store_check_disk(ctx, store, 0));
    fw_store_usage before = ledger.shards[shard];
    if (!has_room || !fw_ledger_set(&ledger, shard, after)) {
        fw_draft_discard(draft);
        return has_room && fw_store_fail(ctx, FW_STORE_WRITING);
    }
    /* However long the writing took, the mesh's time starts now. */
    futimens(draft->descriptor, NULL);
    if (fw_draft_rename(draft, fw_stored_mesh_path(id).text))
        return true;
    fw_store_fail(ctx, FW_STORE_WRITING);
    fw_ledger_set(&ledger, shard, before);
    return false;
}

/* Spares the writing of a file that would be refused. */
static bool check_room(fw_context *ctx, fw_store *store, const fw_digest *id, size_t size) {
    FW_SCOPED_LEDGER(ledger, store);
    fw_store_usage after;
    return store->limits.quota == 0 ? fw_store_check_disk(ctx, store, size) : find_room(ctx, &ledger, id, size, &after);
}

static bool write_mesh(fw_context *ctx, fw_store *store, const fw_digest *id, fw_bytes bytes) {
    /* The disk may have been full at the start. */
    if (!fw_store_lay_out(ctx, store) || !check_room(ctx, store, id, bytes.size))
        return false;
    fw_draft draft;
    if (!fw_store_make_shard(store, id->bytes[0]) || !fw_store_write_draft(store, bytes, &draft))
        return fw_store_fail(ctx, FW_STORE_WRITING);
    return admit(ctx, store, id, bytes.size, &draft);
}

bool fw_store_put(fw_context *ctx, fw_store *store, const fw_digest *id, fw_bytes bytes, bool *is_new) {
    struct stat mesh;
    bool was_there = is_there(store, id, &mesh);
    bool is_whole = was_there && holds_exactly(store, id, bytes);
    bool is_damaged = was_there && !is_whole && fw_store_stat(store, id, &mesh);
    *is_new = !is_whole;
    if (is_whole && !record_use(ctx, store, id, &mesh)) {
        /* It has gone, or it would expire early. */
        *is_new = ctx->error.code == FW_ERROR_NOT_FOUND || store->limits.expiry > 0;
        forget_error(ctx);
    }
    if (*is_new && !write_mesh(ctx, store, id, bytes))
        return false;
    /* Even a file that was there may be another writer's, renamed a moment ago and not yet synced. */
    if (!fw_sync_directory(store->directory, fw_shard_path(id->bytes[0]).text))
        return fw_store_fail(ctx, FW_STORE_WRITING);
    if (is_damaged) {
        fw_log(FW_LOG_WARNING, "the store's file %s was damaged, and an upload has repaired it",
               fw_stored_mesh_path(id).text);
        /* The ledger may have had the size from before the damage or from after it. A later sweep would do too. */
        if (!fw_store_sweep_shard(ctx, store, id->bytes[0]))
            forget_error(ctx);
    }
    return true;
}

bool fw_store_remove(fw_context *ctx, fw_store *store, const fw_digest *id) {
    FW_SCOPED_LEDGER(ledger, store);
    struct stat mesh;
    /* Deleting is the way out of a disk so full that it has no room for a ledger. */
    if (!fw_ledger_lock(ctx, &ledger) && ctx->error.code != FW_ERROR_STORE_FULL)
        return false;
    forget_error(ctx);
    if (!is_there(store, id, &mesh) || !fw_ledger_remove_mesh(&ledger, id, &mesh))
        return fw_store_fail_for_mesh(ctx, id, FW_STORE_WRITING);
    fw_ledger_unlock(&ledger);
    return fw_sync_directory(store->directory, fw_shard_path(id->bytes[0]).text) ||
           fw_store_fail(ctx, FW_STORE_WRITING);
}

bool fw_store_list(fw_context *ctx, fw_store *store, const fw_digest *after, fw_store_item *items, size_t *count) {
    size_t wanted = *count;
    *count = 0;
    for (unsigned shard = after ? after->bytes[0] : 0; shard < FW_SHARD_COUNT && *count < wanted; shard++) {
        FW_SCOPED_BUFFER(ids, ctx);
        if (!fw_store_list_shard(ctx, store, shard, &ids))
            return false;
        for (size_t i = 0; i < ids.size / sizeof(fw_digest) && *count < wanted; i++) {
            const fw_digest *id = (const fw_digest *)ids.data + i;
            struct stat mesh;
            if ((!after || memcmp(id, after, sizeof *id) > 0) && is_there(store, id, &mesh))
                items[(*count)++] = (fw_store_item){*id, (size_t)mesh.st_size};
        }
    }
    return true;
}
