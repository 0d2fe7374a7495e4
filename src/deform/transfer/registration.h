/* Bending one head until it lies on another. */
#ifndef FW_DEFORM_TRANSFER_REGISTRATION_H
#define FW_DEFORM_TRANSFER_REGISTRATION_H

#include "deform/transfer/pins.h"

/* Moves `positions`, one for each node of the source, so that its pieces of one kind lie on `target`. All other pieces
 * go along with the skin. Pins may be a little off: the surfaces have the last word. */
bool fw_register(fw_context *ctx, const fw_head *source, fw_piece_kind kind, const fw_relief *target,
                 const fw_pins *pins, fw_vec3 *positions);

#endif
