#include "runtime/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "runtime/files.h"

#define FORMAT_LINE "facewarp store 1"

enum {
    SHARD_COUNT = 256,
    /* Another replica may be writing a younger draft. */
    ABANDONED_DRAFT_SECONDS = 3600
};

struct fw_store {
    int directory;
    atomic_size_t meshes, bytes;
};

typedef struct store_path {
    char text[sizeof "meshes/ab/" + FW_DIGEST_HEX_LENGTH];
} store_path;

static store_path shard_path(unsigned shard) {
    store_path path;
    snprintf(path.text, sizeof path.text, "meshes/%02x", shard);
    return path;
}

static store_path mesh_path(const fw_digest *id) {
    store_path path;
    snprintf(path.text, sizeof path.text, "meshes/%02x/%s", id->bytes[0], fw_digest_format(id).hex);
    return path;
}

static bool fail_with_errno(fw_context *ctx, const char *doing) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        return fw_fail(ctx, FW_ERROR_STORE_FULL, "the store's disk is full; delete meshes that are no longer needed");
    return fw_fail(ctx, errno == ENOMEM ? FW_ERROR_OUT_OF_MEMORY : FW_ERROR_IO, "cannot %s the store: %s", doing,
                   strerror(errno));
}

static bool fail_for_mesh(fw_context *ctx, const fw_digest *id, const char *doing) {
    if (errno == ENOENT)
        return fw_fail(ctx, FW_ERROR_NOT_FOUND, "there is no stored mesh %s", fw_digest_format(id).hex);
    return fail_with_errno(ctx, doing);
}

static bool make_directory(const fw_store *store, const char *parent, const char *path) {
    return mkdirat(store->directory, path, 0777) == 0 ? fw_sync_directory(store->directory, parent) : errno == EEXIST;
}

static bool write_whole(const fw_store *store, const char *parent, const char *path, fw_bytes bytes) {
    fw_draft draft;
    if (!fw_draft_open(&draft, store->directory, "drafts/"))
        return false;
    if (!fw_write_all(draft.descriptor, bytes)) {
        fw_draft_discard(&draft);
        return false;
    }
    return fw_draft_publish(&draft, path) && fw_sync_directory(store->directory, parent);
}

static DIR *open_listing(const fw_store *store, const char *path) {
    int descriptor = openat(store->directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing && descriptor >= 0)
        close(descriptor);
    return listing;
}

static void remove_abandoned_drafts(const fw_store *store) {
    DIR *listing = open_listing(store, "drafts");
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));) {
        struct stat status;
        bool is_draft = strlen(file->d_name) == 16 && strspn(file->d_name, "0123456789abcdef") == 16;
        if (is_draft && fstatat(dirfd(listing), file->d_name, &status, 0) == 0 &&
            status.st_mtime < time(NULL) - ABANDONED_DRAFT_SECONDS)
            unlinkat(dirfd(listing), file->d_name, 0);
    }
    closedir(listing);
}

static bool prepare(fw_context *ctx, const fw_store *store) {
    FW_SCOPED_BUFFER(format, ctx);
    bool exists = fw_read_file(store->directory, "format", FW_KIB, &format);
    if (!exists && errno != ENOENT)
        return fail_with_errno(ctx, "read");
    fw_bytes line = fw_trim(fw_buffer_bytes(&format));
    if (exists && !fw_equals_ignoring_case(line, FORMAT_LINE))
        return fw_fail(ctx, FW_ERROR_IO, "its format is \"%.*s\", and this release reads \"" FORMAT_LINE "\"",
                       FW_EXCERPT(line));
    if (!make_directory(store, ".", "drafts") || !make_directory(store, ".", "meshes") ||
        (!exists && !write_whole(store, ".", "format", fw_bytes_of(FORMAT_LINE "\n"))))
        return fail_with_errno(ctx, "write to");
    remove_abandoned_drafts(store);
    return true;
}

static bool count_meshes(fw_context *ctx, fw_store *store) {
    fw_store_item items[1000];
    fw_digest last;
    for (size_t count = 1000; count == 1000;) {
        if (!fw_store_list(ctx, store, store->meshes ? &last : NULL, items, &count))
            return false;
        store->meshes += count;
        for (size_t i = 0; i < count; i++) {
            store->bytes += items[i].size;
            last = items[i].id;
        }
    }
    return true;
}

fw_store_usage fw_store_usage_of(fw_store *store) {
    return (fw_store_usage){store->meshes, store->bytes};
}

static void close_store(void *store) {
    close(((fw_store *)store)->directory);
}

fw_store *fw_store_open(fw_context *ctx, fw_arena *arena, const char *path) {
    fw_store *store = FW_NEW(ctx, arena, fw_store, 1);
    if (!store)
        return NULL;
    store->directory = fw_make_directories(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (store->directory < 0)
        fail_with_errno(ctx, "open");
    else if (fw_arena_defer(ctx, arena, close_store, store) && prepare(ctx, store) && count_meshes(ctx, store))
        return store;
    fw_prefix_error(ctx, "%s", path);
    return NULL;
}

static bool holds_exactly(const fw_store *store, const char *path, fw_bytes bytes) {
    int descriptor = openat(store->directory, path, O_RDONLY | O_CLOEXEC);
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

bool fw_store_put(fw_context *ctx, fw_store *store, const fw_digest *id, fw_bytes bytes, bool *is_new) {
    store_path shard = shard_path(id->bytes[0]);
    store_path path = mesh_path(id);
    *is_new = !holds_exactly(store, path.text, bytes);
    /* A file that is there may be another writer's, renamed a moment ago and not yet synced. */
    bool ok = *is_new ? make_directory(store, "meshes", shard.text) && write_whole(store, shard.text, path.text, bytes)
                      : fw_sync_directory(store->directory, shard.text);
    if (ok && *is_new) {
        store->meshes++;
        store->bytes += bytes.size;
    }
    return ok || fail_with_errno(ctx, "write to");
}

bool fw_store_check(fw_context *ctx, fw_store *store, const fw_digest *id) {
    return faccessat(store->directory, mesh_path(id).text, F_OK, 0) == 0 || fail_for_mesh(ctx, id, "read");
}

bool fw_store_get(fw_context *ctx, fw_store *store, const fw_digest *id, fw_buffer *out) {
    if (!fw_read_file(store->directory, mesh_path(id).text, SIZE_MAX / 4, out))
        return fw_buffer_check(ctx, out) && fail_for_mesh(ctx, id, "read");
    fw_digest found = fw_digest_of(fw_buffer_bytes(out));
    return fw_digest_equal(&found, id) ||
           fw_fail(ctx, FW_ERROR_NOT_FOUND, "the stored mesh %s is damaged; upload it again", fw_digest_format(id).hex);
}

bool fw_store_remove(fw_context *ctx, fw_store *store, const fw_digest *id) {
    struct stat status;
    store_path path = mesh_path(id);
    if (fstatat(store->directory, path.text, &status, 0) != 0 || unlinkat(store->directory, path.text, 0) != 0)
        return fail_for_mesh(ctx, id, "write to");
    store->meshes -= fw_min_size(store->meshes, 1);
    store->bytes -= fw_min_size(store->bytes, (size_t)status.st_size);
    return true;
}

static int compare_digests(const void *a, const void *b) {
    return memcmp(a, b, sizeof(fw_digest));
}

static bool list_shard(fw_context *ctx, const fw_store *store, unsigned shard, const fw_digest *after, fw_buffer *ids) {
    DIR *listing = open_listing(store, shard_path(shard).text);
    if (!listing)
        return errno == ENOENT || fail_with_errno(ctx, "read");
    for (const struct dirent *file; (file = readdir(listing));) {
        fw_digest id;
        if (fw_digest_parse(fw_bytes_of(file->d_name), &id) && (!after || compare_digests(&id, after) > 0))
            fw_buffer_append(ids, &id, sizeof id);
    }
    closedir(listing);
    if (ids->size > 0)
        qsort(ids->data, ids->size / sizeof(fw_digest), sizeof(fw_digest), compare_digests);
    return fw_buffer_check(ctx, ids);
}

bool fw_store_list(fw_context *ctx, fw_store *store, const fw_digest *after, fw_store_item *items, size_t *count) {
    size_t wanted = *count;
    *count = 0;
    for (unsigned shard = after ? after->bytes[0] : 0; shard < SHARD_COUNT && *count < wanted; shard++) {
        FW_SCOPED_BUFFER(ids, ctx);
        if (!list_shard(ctx, store, shard, after, &ids))
            return false;
        for (size_t i = 0; i < ids.size / sizeof(fw_digest) && *count < wanted; i++) {
            const fw_digest *id = (const fw_digest *)ids.data + i;
            struct stat status;
            if (fstatat(store->directory, mesh_path(id).text, &status, 0) == 0)
                items[(*count)++] = (fw_store_item){*id, (size_t)status.st_size};
        }
    }
    return true;
}
