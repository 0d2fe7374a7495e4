#include "runtime/log.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>

#define BACKLOG_SIZE (512 * FW_KIB)
#define FAREWELL_SECONDS 1.0

enum {
    MAX_LINE = PIPE_BUF, /* a pipe keeps such a write whole, among those of other processes too */
    MAX_VALUE = 1000,    /* as written */
    FIELD_ROOM = 96      /* for a key, a number or the end of a value that is cut, and the end of the line */
};

const char *const FW_LOG_LEVEL_NAMES[] = {"error", "warning", "info", "debug", NULL};
const char *const FW_LOG_FORMAT_NAMES[] = {"text", "json", NULL};

typedef struct backlog {
    size_t size;
    char text[BACKLOG_SIZE];
} backlog;

/* Static, since the writer may still be stuck in a write when the process ends. */
static struct {
    fw_log_settings settings;
    atomic_bool is_started;
    atomic_size_t unwritten, dropped; /* lines */
    pthread_mutex_t lock;
    pthread_cond_t has_lines;
    backlog *filling; /* the writer has the other */
} logger = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_lines = PTHREAD_COND_INITIALIZER};

static backlog backlogs[2];

typedef struct line {
    size_t size;
    char text[MAX_LINE];
} line;

static void put(line *out, const char *text) {
    out->size = (size_t)(stpcpy(out->text + out->size, text) - out->text);
}

FW_PRINTF(2) static void put_formatted(line *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    out->size += (size_t)vsnprintf(out->text + out->size, sizeof out->text - out->size, format, arguments);
    va_end(arguments);
}

/* Not so controls, line separators and the marks that turn the direction of text. */
static bool is_visible(ucs4_t c) {
    return (c >= ' ' && c <= '~') ||
           uc_is_general_category_withtable(c, UC_CATEGORY_MASK_L | UC_CATEGORY_MASK_M | UC_CATEGORY_MASK_N |
                                                   UC_CATEGORY_MASK_P | UC_CATEGORY_MASK_S);
}

/* With JSON's escapes in both formats. U+FFFD stands for each stray byte. */
static void put_escaped(line *out, const char *text, bool is_quoted) {
    size_t end = fw_min_size(out->size + MAX_VALUE, MAX_LINE - FIELD_ROOM);
    fw_bytes rest = fw_bytes_of(text);
    put(out, is_quoted ? "\"" : "");
    while (rest.size > 0 && out->size < end) {
        ucs4_t c;
        rest = fw_bytes_from(rest, (size_t)u8_mbtouc(&c, (const uint8_t *)rest.data, rest.size));
        if (c == '\\' || (c == '"' && is_quoted))
            put(out, "\\");
        if (is_visible(c))
            out->size += (size_t)u8_uctomb((uint8_t *)out->text + out->size, c, 4);
        else if (c < 0x10000)
            put_formatted(out, "\\u%04x", c);
        else
            put_formatted(out, "\\u%04x\\u%04x", 0xd800 + ((c - 0x10000) >> 10), 0xdc00 + (c & 0x3ff));
    }
    put(out, rest.size > 0 ? "…" : "");
    put(out, is_quoted ? "\"" : "");
}

static bool is_one_word(const char *text) {
    const char *c = text;
    while (*c > ' ' && *c <= '~' && *c != '"' && *c != '=' && *c != '\\')
        c++;
    return c > text && !*c;
}

static void put_field(line *out, const fw_log_field *field, bool is_json) {
    if ((!field->text && !field->is_number) || out->size > MAX_LINE - FIELD_ROOM)
        return;
    put(out, is_json ? ",\"" : " ");
    put(out, field->key);
    put(out, is_json ? "\":" : "=");
    size_t unit = 1;
    for (int i = 0; i < field->decimals; i++)
        unit *= 10;
    if (field->text)
        put_escaped(out, field->text, is_json || !is_one_word(field->text));
    else if (unit > 1)
        put_formatted(out, "%zu.%0*zu", field->number / unit, field->decimals, field->number % unit);
    else
        put_formatted(out, "%zu", field->number);
}

static void put_time(line *out) {
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    out->size += strftime(out->text + out->size, FIELD_ROOM, "%FT%T", gmtime_r(&now.tv_sec, &parts));
    put_formatted(out, ".%03ldZ", now.tv_nsec / 1000000);
}

static void submit(const line *whole) {
    pthread_mutex_lock(&logger.lock);
    backlog *lines = logger.filling;
    if (whole->size <= BACKLOG_SIZE - lines->size) {
        memcpy(lines->text + lines->size, whole->text, whole->size);
        lines->size += whole->size;
        logger.unwritten++;
    } else {
        logger.dropped++;
    }
    pthread_mutex_unlock(&logger.lock);
    pthread_cond_signal(&logger.has_lines);
}

void fw_log_fields(fw_log_level level, const char *message, const fw_log_field *fields, size_t count) {
    if (!logger.is_started)
        return;
    bool is_json = logger.settings.format == FW_LOG_JSON;
    line out;
    out.size = 0;
    put(&out, is_json ? "{\"time\":\"" : "");
    put_time(&out);
    put(&out, is_json ? "\",\"level\":\"" : " ");
    put(&out, FW_LOG_LEVEL_NAMES[level]);
    put(&out, is_json ? "\",\"message\":" : " ");
    put_escaped(&out, message, is_json);
    for (size_t i = 0; i < count; i++)
        put_field(&out, &fields[i], is_json);
    put(&out, is_json ? "}\n" : "\n");
    submit(&out);
}

bool fw_log_wants(fw_log_level level) {
    return logger.is_started && level <= logger.settings.level;
}

void fw_log(fw_log_level level, const char *format, ...) {
    if (!fw_log_wants(level))
        return;
    char message[MAX_VALUE + 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fw_log_fields(level, message, NULL, 0);
}

size_t fw_log_dropped_lines(void) {
    return logger.dropped;
}

static backlog *take_lines(void) {
    pthread_mutex_lock(&logger.lock);
    while (logger.filling->size == 0)
        pthread_cond_wait(&logger.has_lines, &logger.lock);
    backlog *lines = logger.filling;
    logger.filling = lines == &backlogs[0] ? &backlogs[1] : &backlogs[0];
    logger.filling->size = 0;
    pthread_mutex_unlock(&logger.lock);
    return lines;
}

/* False if the last one was not taken. */
static bool write_lines(const backlog *lines) {
    bool is_written = false;
    for (const char *at = lines->text, *end = at + lines->size; at < end; logger.unwritten--) {
        size_t size = (size_t)((const char *)memchr(at, '\n', (size_t)(end - at)) + 1 - at);
        is_written = write(STDERR_FILENO, at, size) == (ssize_t)size;
        logger.dropped += !is_written;
        at += size;
    }
    return is_written;
}

static void *keep_writing(void *argument) {
    size_t reported = 0;
    for (bool is_read = true;;) {
        const backlog *lines = take_lines();
        size_t unreported = is_read ? logger.dropped - reported : 0;
        if (unreported > 0) /* now, while there is room for it */
            fw_log(FW_LOG_WARNING, "%zu log lines were dropped, as standard error did not take them", unreported);
        reported += unreported;
        is_read = write_lines(lines);
    }
    return argument;
}

static void await_last_lines(void *argument) {
    (void)argument;
    for (double until = fw_now() + FAREWELL_SECONDS; logger.unwritten > 0 && fw_now() < until;)
        usleep(1000);
}

bool fw_log_start(fw_context *ctx, fw_arena *arena, const fw_log_settings *settings) {
    /* Were standard error closed, the next file or socket would get its number, and the log with it. */
    while (fcntl(STDERR_FILENO, F_GETFD) < 0)
        if (open("/dev/null", O_RDWR) < 0)
            return fw_fail(ctx, FW_ERROR_IO, "standard error is closed, and /dev/null cannot be opened");
    logger.settings = *settings;
    logger.filling = &backlogs[0];
    pthread_t writer;
    int error = pthread_create(&writer, NULL, keep_writing, NULL);
    if (error)
        return fw_fail(ctx, FW_ERROR_IO, "cannot start a thread: %s", strerror(error));
    pthread_detach(writer);
    logger.is_started = true;
    return fw_arena_defer(ctx, arena, await_last_lines, &logger);
}
