/* Where the eyes look, in a transfer. A ball turns, and the flat iris of a cartoon slides. */
#ifndef FW_TRANSFER_EYEBALLS_H
#define FW_TRANSFER_EYEBALLS_H

#include "transfer/carrier.h"

/* Sets the motions of one of the target's eyeballs. `gaze` is as in fw_transfer_settings. */
void fw_carry_eyeball(const fw_carrier *carrier, size_t side, const fw_vec3 *source_motions, fw_vec3 gaze,
                      fw_vec3 *motions);

#endif
