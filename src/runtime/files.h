/* Whole files. These set errno and no other error, since their callers know better what to call the file. */
#ifndef FW_RUNTIME_FILES_H
#define FW_RUNTIME_FILES_H

#include <sys/types.h>

#include "base/buffer.h"

/* Appends all that a descriptor gives. errno is EFBIG past `limit` bytes and ENOMEM if the buffer refuses. */
bool fw_read_all(int descriptor, size_t limit, fw_buffer *out);

/* The same for a path, relative to a directory's descriptor or AT_FDCWD. */
bool fw_read_file(int directory, const char *path, size_t limit, fw_buffer *out);

bool fw_write_all(int descriptor, fw_bytes bytes);

/* A file that appears whole or not at all, even if the process is killed or the power fails. */
typedef struct fw_draft {
    int directory, descriptor;
    char path[4200];
} fw_draft;

/* Starts a file named `prefix` and a random ending, which must be on the same file system as its final place. */
bool fw_draft_open(fw_draft *draft, int directory, const char *prefix);
bool fw_draft_open_with_mode(fw_draft *draft, int directory, const char *prefix, mode_t mode);

/* Each of these ends a draft, even if it fails. Renaming is publishing a draft that the caller has synced. */
bool fw_draft_publish(fw_draft *draft, const char *path);
bool fw_draft_rename(fw_draft *draft, const char *path);
void fw_draft_discard(fw_draft *draft);

/* Makes the names in a directory last. */
bool fw_sync_directory(int directory, const char *path);

/* As mkdir -p. */
bool fw_make_directories(const char *path, mode_t mode);

#endif
