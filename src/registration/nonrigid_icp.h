/* Bending one head until it lies on another. */
#ifndef FW_REGISTRATION_NONRIGID_ICP_H
#define FW_REGISTRATION_NONRIGID_ICP_H

#include "registration/pins.h"

/* Moves the positions that `source` has borrowed until it lies on `target`, and keeps its description up to date. All
 * other pieces go along with the skin. Pins may be a little off: the surfaces have the last word. */
bool fw_nonrigid_icp(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                     const fw_pins *pins);

#endif
