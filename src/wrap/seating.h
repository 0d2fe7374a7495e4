/* Putting a head's own eyeballs, teeth and other pieces into the skin that it has been wrapped to. */
#ifndef FW_WRAP_SEATING_H
#define FW_WRAP_SEATING_H

#include "anatomy/anatomy.h"

/* Given the skin's motions, and for the other nodes a smooth warp of space, sets those of all that is not outer skin.
 * There is one motion a node. In an expression, solids keep their size and go with the bones; else they are fitted to
 * the new face. */
bool fw_seat_pieces(fw_context *ctx, const fw_anatomy *anatomy, bool is_expression, fw_vec3 *motions);

#endif
