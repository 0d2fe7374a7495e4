#include "http/files.h"

#include "base/text.h"

const fw_file *fw_find_file(const char *path) {
    for (const fw_file *file = FW_FILES; file->path; file++)
        if (strcmp(file->path, path) == 0)
            return file;
    return NULL;
}

/* A proxy that compresses a file marks its tag as weak, with W/ in front, and that still counts. */
bool fw_file_is_unchanged(const fw_file *file, const char *if_none_match) {
    return if_none_match &&
           (strstr(if_none_match, file->etag) || fw_equals_ignoring_case(fw_trim(fw_bytes_of(if_none_match)), "*"));
}
