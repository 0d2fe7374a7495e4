#include "runtime/files.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#define READ_SIZE (64 * FW_KIB)

static bool fail_with(int error) {
    errno = error;
    return false;
}

static bool close_keeping_errno(int descriptor, bool result) {
    int error = errno;
    close(descriptor);
    errno = error;
    return result;
}

bool fw_read_all(int descriptor, size_t limit, fw_buffer *out) {
    struct stat status;
    size_t expected = fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    for (size_t total = 0; total <= limit && expected <= limit;) {
        size_t wanted = total < expected ? expected - total + 1 : total == expected && total > 0 ? 1 : READ_SIZE;
        char *room = fw_buffer_reserve(out, wanted);
        if (!room)
            return fail_with(ENOMEM);
        ssize_t count = TEMP_FAILURE_RETRY(read(descriptor, room, wanted));
        if (count <= 0)
            return count == 0;
        fw_buffer_commit(out, room + count);
        total += (size_t)count;
    }
    return fail_with(EFBIG);
}

bool fw_read_file(int directory, const char *path, size_t limit, fw_buffer *out) {
    int descriptor = openat(directory, path, O_RDONLY | O_CLOEXEC);
    return descriptor >= 0 && close_keeping_errno(descriptor, fw_read_all(descriptor, limit, out));
}

bool fw_write_all(int descriptor, fw_bytes bytes) {
    while (bytes.size > 0) {
        ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data, bytes.size));
        if (count < 0)
            return false;
        bytes = fw_bytes_from(bytes, (size_t)count);
    }
    return true;
}

bool fw_draft_open(fw_draft *draft, int directory, const char *prefix) {
    return fw_draft_open_with_mode(draft, directory, prefix, DEFFILEMODE);
}

bool fw_draft_open_with_mode(fw_draft *draft, int directory, const char *prefix, mode_t mode) {
    uint64_t random = 0;
    if (getrandom(&random, sizeof random, 0) < 0)
        return false;
    if ((size_t)snprintf(draft->path, sizeof draft->path, "%s%016" PRIx64, prefix, random) >= sizeof draft->path)
        return fail_with(ENAMETOOLONG);
    draft->directory = directory;
    draft->descriptor = openat(directory, draft->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    return draft->descriptor >= 0;
}

bool fw_draft_publish(fw_draft *draft, const char *path) {
    if (fsync(draft->descriptor) == 0)
        return fw_draft_rename(draft, path);
    fw_draft_discard(draft);
    return false;
}

bool fw_draft_rename(fw_draft *draft, const char *path) {
    if (renameat(draft->directory, draft->path, draft->directory, path) == 0)
        return close_keeping_errno(draft->descriptor, true);
    fw_draft_discard(draft);
    return false;
}

void fw_draft_discard(fw_draft *draft) {
    int error = errno;
    close(draft->descriptor);
    unlinkat(draft->directory, draft->path, 0);
    errno = error;
}

bool fw_sync_directory(int directory, const char *path) {
    int descriptor = openat(directory, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return descriptor >= 0 && close_keeping_errno(descriptor, fsync(descriptor) == 0);
}

bool fw_make_directories(const char *path, mode_t mode) {
    char partial[PATH_MAX];
    if ((size_t)snprintf(partial, sizeof partial, "%s/", path) >= sizeof partial)
        return fail_with(ENAMETOOLONG);
    for (char *slash = strchr(partial + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, mode) != 0 && errno != EEXIST)
            return false;
        *slash = '/';
    }
    return true;
}
