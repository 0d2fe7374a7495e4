/* What a person sees on a terminal. */
#ifndef FW_CLI_TERMINAL_H
#define FW_CLI_TERMINAL_H

#include "base/util.h"

/* Prints "facewarp: message" as one line. Control characters, which could command the terminal, become spaces. */
FW_PRINTF(1) void fw_say(const char *format, ...);

/* From now on each message begins with this path, unless it does so itself. */
void fw_say_all_about(const char *path);

/* True for UTF-8 whose only control characters are tabs and line ends. */
bool fw_is_safe_for_terminal(fw_bytes bytes);

#endif
