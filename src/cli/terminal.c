#include "cli/terminal.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unistr.h>

#include "runtime/files.h"

#define SECONDS_BEFORE_BAR 0.4
#define SECONDS_BETWEEN_DRAWS 0.1

static struct {
    const char *label; /* NULL while the bar is off */
    pthread_mutex_t lock;
    double start, next_draw;
    atomic_bool is_shown;
} progress = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_control(ucs4_t character) {
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

static ucs4_t next_character(fw_bytes *rest) {
    ucs4_t character;
    *rest = fw_bytes_from(*rest, (size_t)u8_mbtouc(&character, (const uint8_t *)rest->data, rest->size));
    return character;
}

void fw_say(const char *format, ...) {
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    uint8_t line[3 * sizeof message]; /* a stray byte becomes the three of U+FFFD */
    int size = 0;
    for (fw_bytes rest = fw_bytes_of(message); rest.size > 0;) {
        ucs4_t character = next_character(&rest);
        size += u8_uctomb(line + size, is_control(character) ? ' ' : character, 4);
    }
    fw_progress_clear();
    fprintf(stderr, "facewarp: %.*s\n", size, (const char *)line);
}

bool fw_is_safe_for_terminal(fw_bytes bytes) {
    if (u8_check((const uint8_t *)bytes.data, bytes.size))
        return false;
    while (bytes.size > 0) {
        ucs4_t character = next_character(&bytes);
        if (is_control(character) && character != '\t' && character != '\n' && character != '\r')
            return false;
    }
    return true;
}

void fw_progress_enable(const char *label) {
    const char *terminal = getenv("TERM");
    if (isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0))
        progress.label = label;
}

static void draw(double share, double elapsed) {
    static const char FULL[] = "########################";
    int width = (int)strlen(FULL);
    progress.is_shown = true;
    fprintf(stderr, "\r%s [%-*.*s] %3.0f%%  %.0f s left\033[K", progress.label, width, (int)(share * width), FULL,
            100 * share, elapsed * (1 - share) / share);
}

void fw_progress_advance(void *unused, size_t done, size_t count) {
    (void)unused;
    if (!progress.label || pthread_mutex_trylock(&progress.lock) != 0)
        return;
    double now = fw_now();
    if (done == 0) {
        fw_progress_clear();
        progress.start = now;
        progress.next_draw = now + SECONDS_BEFORE_BAR;
    } else if (now >= progress.next_draw) {
        draw((double)done / (double)count, now - progress.start);
        progress.next_draw = now + SECONDS_BETWEEN_DRAWS;
    }
    pthread_mutex_unlock(&progress.lock);
}

void fw_progress_clear(void) {
    if (atomic_exchange(&progress.is_shown, false))
        fw_write_all(STDERR_FILENO, fw_bytes_of("\r\033[K"));
}
