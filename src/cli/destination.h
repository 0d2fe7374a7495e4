/* Where a result goes. A regular file is replaced whole or not at all; a pipe or a device is written as it is. */
#ifndef FW_CLI_DESTINATION_H
#define FW_CLI_DESTINATION_H

#include <signal.h>

#include "base/arena.h"

typedef struct fw_destination fw_destination;

/* Has the signals that end a process remove the drafts first, and gives their set. Other threads must block them. */
void fw_remove_drafts_on_signals(sigset_t *signals);

/* "-" is standard output. Releasing the arena discards what was not finished. */
fw_destination *fw_destination_open(fw_context *ctx, fw_arena *arena, const char *path);

bool fw_destination_is_terminal(const fw_destination *destination);

/* True if it is a regular file, which gets a draft; and if that file is there already. */
bool fw_destination_has_draft(const fw_destination *destination);
bool fw_destination_replaces_file(const fw_destination *destination);

/* True if both lead to one regular file, by whatever paths. */
bool fw_destinations_collide(const fw_destination *a, const fw_destination *b);

bool fw_destination_write(fw_context *ctx, fw_destination *destination, fw_bytes bytes);
bool fw_destination_finish(fw_context *ctx, fw_destination *destination);

#endif
