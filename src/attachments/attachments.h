/* How loose pieces go along with the skin: lashes and brows follow it, and teeth and eyeballs keep their shape. */
#ifndef FW_ATTACHMENTS_ATTACHMENTS_H
#define FW_ATTACHMENTS_ATTACHMENTS_H

#include "mesh/pieces.h"

/* It never changes once it is made, so caches and threads can share it. */
typedef struct fw_attachments fw_attachments;

/* `is_attached` has one flag a piece, never set for skin; NULL attaches all but the skin. Borrows the surface and the
 * pieces. */
fw_attachments *fw_attach_pieces(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                                 const bool *is_attached);

/* Given the skin's motions, sets those of the attached pieces. There is one motion a node. A piece whose skin is still
 * stays exactly still. It takes no context, so that frames can run in parallel. */
void fw_move_attachments(const fw_attachments *attachments, fw_vec3 *motions);

#endif
