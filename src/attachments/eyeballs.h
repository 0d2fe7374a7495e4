/* A lid that closes must slide over its eyeball, not cut through it. */
#ifndef FW_ATTACHMENTS_EYEBALLS_H
#define FW_ATTACHMENTS_EYEBALLS_H

#include "anatomy/pieces.h"

typedef struct fw_lids fw_lids;

/* Finds the outer skin around each ball, less the nodes that `is_held` flags, which may be NULL. Borrows the surface
 * and the pieces. */
fw_lids *fw_find_lids(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                      const bool *is_held);

/* Lifts moving lids off their eyeballs, by `share` of what it takes. There is one motion a node. */
void fw_clear_eyeballs(const fw_lids *lids, double share, fw_vec3 *motions);

#endif
