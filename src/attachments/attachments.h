/* How loose pieces go along with the skin: lashes and brows follow it, teeth and eyeballs keep their shape, and what is
 * worn follows only when the skin is reshaped. */
#ifndef FW_ATTACHMENTS_ATTACHMENTS_H
#define FW_ATTACHMENTS_ATTACHMENTS_H

#include "anatomy/anatomy.h"

/* It never changes once it is made, so caches and threads can share it. */
typedef struct fw_attachments fw_attachments;

/* `is_attached` has one flag a node, the same throughout a piece, except that skin has it only behind the lips. NULL
 * attaches all that can be. Borrows the anatomy. */
fw_attachments *fw_attach_pieces(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, const bool *is_attached);

/* True for the nodes that NULL attaches: those of loose pieces, and a lining with teeth in it. */
bool fw_is_attachable(const fw_anatomy *anatomy, size_t node);

/* Given the skin's motions, sets those of the attached nodes. There is one motion a node. A piece whose skin is still
 * stays exactly still. */
bool fw_move_attachments(fw_context *ctx, const fw_attachments *attachments, fw_vec3 *motions);

#endif
