/* Closing a socket that has unread data resets it, and a client that is still sending never reads its refusal. This
 * keeps such sockets open for a while, on a thread of its own, and discards what arrives. */
#ifndef FW_HTTP_LINGER_H
#define FW_HTTP_LINGER_H

#include "base/arena.h"

typedef struct fw_linger fw_linger;

fw_linger *fw_linger_create(fw_context *ctx, fw_arena *arena);

/* Works on a duplicate, so the caller closes its socket as usual. */
void fw_linger_on(fw_linger *linger, int socket);

#endif
