#include "cli/terminal.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistr.h>

static const char *subject;

static bool is_control(ucs4_t character) {
    return character < ' ' || (character >= 0x7f && character < 0xa0);
}

static ucs4_t next_character(fw_bytes *rest) {
    ucs4_t character;
    *rest = fw_bytes_from(*rest, (size_t)u8_mbtouc(&character, (const uint8_t *)rest->data, rest->size));
    return character;
}

void fw_say_all_about(const char *path) {
    subject = path;
}

void fw_say(const char *format, ...) {
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char message[sizeof text + 1024];
    bool needs_subject = subject && strncmp(text, subject, strlen(subject)) != 0;
    snprintf(message, sizeof message, "%.1000s%s%s", needs_subject ? subject : "", needs_subject ? ": " : "", text);

    uint8_t line[3 * sizeof message]; /* a stray byte becomes the three of U+FFFD */
    int size = 0;
    for (fw_bytes rest = fw_bytes_of(message); rest.size > 0;) {
        ucs4_t character = next_character(&rest);
        size += u8_uctomb(line + size, is_control(character) ? ' ' : character, 4);
    }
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
