/* What browsers load: the studio, its samples and the API reference. embed.py makes the table. */
#ifndef FW_HTTP_FILES_H
#define FW_HTTP_FILES_H

#include "base/util.h"

typedef struct fw_file {
    const char *path;
    const char *media_type;
    const char *etag; /* with its quotes */
    fw_bytes (*content)(void);
} fw_file;

/* Ends with an entry that has no path. */
extern const fw_file FW_FILES[];

/* NULL if there is none. */
const fw_file *fw_find_file(const char *path);

/* Whether an If-None-Match header, which may be NULL, says that the client has the file. */
bool fw_file_is_unchanged(const fw_file *file, const char *if_none_match);

#endif
