/* What a person sees on standard error: messages and the progress bar. */
#ifndef FW_CLI_TERMINAL_H
#define FW_CLI_TERMINAL_H

#include "base/util.h"

/* Prints "facewarp: message" as one line. Control characters, which could command the terminal, become spaces. */
FW_PRINTF(1) void fw_say(const char *format, ...);

/* True for UTF-8 whose only control characters are tabs and line ends. */
bool fw_is_safe_for_terminal(fw_bytes bytes);

/* Turns the bar on, if standard error is a terminal that can redraw a line. */
void fw_progress_enable(const char *label);

/* An fw_observer's `advance`. A task starts with `done` 0, and gets a bar once it has lasted a while. */
void fw_progress_advance(void *unused, size_t done, size_t count);

/* Takes the bar off the screen. Safe in a signal handler. */
void fw_progress_clear(void);

#endif
