/* The server's log, on standard error. Any thread may call, and none ever waits for the reader: a thread of the log's
 * own writes each line a moment later, and lines that find no room are dropped and counted.
 * Until the log is started nothing is written, so the commands on local files stay silent. */
#ifndef FW_RUNTIME_LOG_H
#define FW_RUNTIME_LOG_H

#include "base/arena.h"

typedef enum fw_log_level {
    FW_LOG_ERROR,
    FW_LOG_WARNING,
    FW_LOG_INFO,
    FW_LOG_DEBUG
} fw_log_level;

typedef enum fw_log_format {
    FW_LOG_TEXT,
    FW_LOG_JSON
} fw_log_format;

extern const char *const FW_LOG_LEVEL_NAMES[], *const FW_LOG_FORMAT_NAMES[]; /* each ends with NULL */

typedef struct fw_log_settings {
    fw_log_format format;
    fw_log_level level;
} fw_log_settings;

/* Once in a process, before it opens any file. Releasing the arena waits up to a second for the last lines. */
bool fw_log_start(fw_context *ctx, fw_arena *arena, const fw_log_settings *settings);

/* Any text is safe here: it is escaped, and cut if it is long. */
FW_PRINTF(2) void fw_log(fw_log_level level, const char *format, ...);

typedef struct fw_log_field {
    const char *key;
    const char *text; /* NULL leaves the field out, unless it is a number */
    size_t number;
    int decimals; /* how many of the number's digits stand after the point */
    bool is_number;
} fw_log_field;

bool fw_log_wants(fw_log_level level);

/* Writes the line whatever the log's level; ask fw_log_wants first. */
void fw_log_fields(fw_log_level level, const char *message, const fw_log_field *fields, size_t count);

size_t fw_log_dropped_lines(void);

#endif
