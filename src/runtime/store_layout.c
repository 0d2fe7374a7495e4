#include "runtime/store_layout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/text.h"

#define FORMAT_LINE "facewarp store 1"

/* Without a quota, uploads leave a twentieth of the disk's bytes and inodes free, up to these amounts. */
#define RESERVE_DIVISOR 20
#define MOST_RESERVED_BYTES FW_GIB
#define MOST_RESERVED_INODES 10000

enum {
    DRAFT_NAME_LENGTH = 16,
    /* A draft is not locked for a moment after it is made. */
    YOUNG_DRAFT_SECONDS = 60
};

fw_store_path fw_shard_path(unsigned shard) {
    fw_store_path path;
    snprintf(path.text, sizeof path.text, "meshes/%02x", shard);
    return path;
}

fw_store_path fw_stored_mesh_path(const fw_digest *id) {
    fw_store_path path;
    snprintf(path.text, sizeof path.text, "meshes/%02x/%s", id->bytes[0], fw_digest_format(id).hex);
    return path;
}

bool fw_store_fail(fw_context *ctx, fw_store_access access) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        return fw_fail(ctx, FW_ERROR_STORE_FULL, "the store's disk is full; delete meshes that are no longer needed");
    if (access == FW_STORE_WRITING && (errno == EROFS || errno == EACCES || errno == EPERM))
        return fw_fail(ctx, FW_ERROR_STORE_READ_ONLY, "the store is read-only (%s)", strerror(errno));
    return fw_fail(ctx, errno == ENOMEM ? FW_ERROR_OUT_OF_MEMORY : FW_ERROR_IO, "cannot %s the store: %s",
                   access == FW_STORE_WRITING ? "write to" : "read", strerror(errno));
}

bool fw_store_is_absence(int error) {
    /* A stray file may have a shard's name, and NFS calls a file stale once another machine has removed it. */
    return error == ENOENT || error == ENOTDIR || error == ESTALE;
}

bool fw_store_fail_for_mesh(fw_context *ctx, const fw_digest *id, fw_store_access access) {
    if (fw_store_is_absence(errno))
        return fw_fail(ctx, FW_ERROR_NOT_FOUND, "there is no stored mesh %s", fw_digest_format(id).hex);
    return fw_store_fail(ctx, access);
}

bool fw_store_check_disk(fw_context *ctx, const fw_store *store, size_t size) {
    struct statvfs disk;
    if (fstatvfs(store->directory, &disk) != 0)
        return fw_store_fail(ctx, FW_STORE_READING);

    /* A file system that does not count one of these gives a total of 0. */
    size_t reserve = fw_min_size(disk.f_blocks * disk.f_frsize / RESERVE_DIVISOR, MOST_RESERVED_BYTES);
    bool has_bytes = disk.f_blocks == 0 || disk.f_bavail * disk.f_frsize >= reserve + size;
    bool has_inodes = disk.f_favail >= fw_min_size(disk.f_files / RESERVE_DIVISOR, MOST_RESERVED_INODES);
    return (has_bytes && has_inodes) ||
           fw_fail(
               ctx, FW_ERROR_STORE_FULL,
               "the store's disk is full but for the last %s, which are kept free; delete meshes that are no longer "
               "needed, or set --store-quota",
               has_bytes ? "inodes" : "bytes");
}

static bool make_directory(const fw_store *store, const char *parent, const char *path) {
    return mkdirat(store->directory, path, store->mode) == 0 ? fw_sync_directory(store->directory, parent)
                                                             : errno == EEXIST;
}

bool fw_store_make_shard(const fw_store *store, unsigned shard) {
    return make_directory(store, "meshes", fw_shard_path(shard).text);
}

bool fw_store_write_draft(const fw_store *store, fw_bytes bytes, fw_draft *draft) {
    if (!fw_draft_open_with_mode(draft, store->directory, "drafts/", store->mode & DEFFILEMODE))
        return false;
    if (flock(draft->descriptor, LOCK_EX) == 0 && fw_write_all(draft->descriptor, bytes) &&
        fsync(draft->descriptor) == 0)
        return true;
    fw_draft_discard(draft);
    return false;
}

static bool write_format(const fw_store *store) {
    fw_draft draft;
    return fw_store_write_draft(store, fw_bytes_of(FORMAT_LINE "\n"), &draft) && fw_draft_rename(&draft, "format") &&
           fw_sync_directory(store->directory, ".");
}

bool fw_store_lay_out(fw_context *ctx, const fw_store *store) {
    FW_SCOPED_BUFFER(format, ctx);
    bool exists = fw_read_file(store->directory, "format", FW_KIB, &format);
    if (!exists && errno == EFBIG)
        return fw_fail(ctx, FW_ERROR_IO, "its file \"format\" is not a store's");
    if (!exists && !fw_store_is_absence(errno))
        return fw_buffer_check(ctx, &format) && fw_store_fail(ctx, FW_STORE_READING);
    fw_bytes line = fw_trim(fw_skip_byte_order_mark(fw_buffer_bytes(&format)));
    if (exists && !fw_equals_ignoring_case(line, FORMAT_LINE))
        return fw_fail(ctx, FW_ERROR_IO, "its format is \"%.*s\", and this release reads \"" FORMAT_LINE "\"",
                       FW_EXCERPT(line));
    return (make_directory(store, ".", "drafts") && make_directory(store, ".", "meshes") &&
            (exists || write_format(store))) ||
           fw_store_fail(ctx, FW_STORE_WRITING);
}

static DIR *open_listing(const fw_store *store, const char *path) {
    int descriptor = openat(store->directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = descriptor < 0 ? NULL : fdopendir(descriptor);
    if (!listing && descriptor >= 0)
        close(descriptor);
    return listing;
}

static bool is_hex_name(const char *name, size_t length) {
    return strspn(name, "0123456789abcdef") == length && name[length] == '\0';
}

static void remove_if_abandoned(int drafts, const char *name) {
    struct stat status;
    if (fstatat(drafts, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mtime > time(NULL) - YOUNG_DRAFT_SECONDS)
        return;
    int descriptor = openat(drafts, name, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    bool has_writer = flock(descriptor, LOCK_EX | LOCK_NB) != 0;
    close(descriptor);
    if (!has_writer)
        unlinkat(drafts, name, 0);
}

void fw_store_remove_abandoned_drafts(const fw_store *store) {
    DIR *listing = open_listing(store, "drafts");
    if (!listing)
        return;
    for (const struct dirent *file; (file = readdir(listing));)
        if (is_hex_name(file->d_name, DRAFT_NAME_LENGTH))
            remove_if_abandoned(dirfd(listing), file->d_name);
    closedir(listing);
}

static int compare_digests(const void *a, const void *b) {
    return memcmp(a, b, sizeof(fw_digest));
}

bool fw_store_list_shard(fw_context *ctx, const fw_store *store, unsigned shard, fw_buffer *ids) {
    DIR *listing = open_listing(store, fw_shard_path(shard).text);
    if (!listing)
        return fw_store_is_absence(errno) || fw_store_fail(ctx, FW_STORE_READING);
    for (const struct dirent *file; (file = readdir(listing));) {
        fw_digest id;
        if (is_hex_name(file->d_name, FW_DIGEST_HEX_LENGTH) && fw_digest_parse(fw_bytes_of(file->d_name), &id) &&
            id.bytes[0] == shard)
            fw_buffer_append(ids, &id, sizeof id);
    }
    closedir(listing);
    if (ids->size > 0)
        qsort(ids->data, ids->size / sizeof(fw_digest), sizeof(fw_digest), compare_digests);
    return fw_buffer_check(ctx, ids);
}

bool fw_store_stat(const fw_store *store, const fw_digest *id, struct stat *mesh) {
    if (fstatat(store->directory, fw_stored_mesh_path(id).text, mesh, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    errno = ENOENT;
    return S_ISREG(mesh->st_mode);
}

time_t fw_store_idle_time(const struct stat *mesh) {
    return time(NULL) - mesh->st_ctime;
}

bool fw_store_has_expired(const fw_store *store, const struct stat *mesh) {
    return store->limits.expiry > 0 && fw_store_idle_time(mesh) > (time_t)store->limits.expiry;
}
