/* Bending one head until it lies on another. */
#ifndef FW_REGISTRATION_NONRIGID_ICP_H
#define FW_REGISTRATION_NONRIGID_ICP_H

#include "registration/pins.h"

/* Moves `positions`, one for each node of the source, so that its pieces of one kind lie on `target`. All other pieces
 * go along with the skin. Pins may be a little off: the surfaces have the last word. */
bool fw_nonrigid_icp(fw_context *ctx, const fw_head *source, fw_piece_kind kind, const fw_described_surface *target,
                     const fw_pins *pins, fw_vec3 *positions);

#endif
