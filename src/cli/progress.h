/* The line on a terminal that says what a long command is doing. */
#ifndef FW_CLI_PROGRESS_H
#define FW_CLI_PROGRESS_H

#include "base/util.h"

/* Starts the thread that draws it, if standard error is a terminal that can redraw a line. Nothing shows until the work
 * has lasted a while. The thread must not take signals, so block them around this call. */
void fw_progress_start(const char *label);

/* For an fw_progress. */
void fw_progress_begin_stage(void *unused, const char *stage);

/* For an fw_observer. A loop starts with `done` 0, and gets a bar once it has lasted a while itself. */
void fw_progress_advance(void *unused, size_t done, size_t count);

/* Ends the thread, if there is one, and takes the line off the screen. */
void fw_progress_stop(void);

/* Only takes it off the screen. Safe in a signal handler. */
void fw_progress_clear(void);

#endif
