/* Between two scans of one person, most of the head has not moved. Surfaces alone cannot tell that, since a scalp or a
 * neck fits as well when it has slid along itself. */
#ifndef FW_WRAP_STILLNESS_H
#define FW_WRAP_STILLNESS_H

#include "registration/pins.h"

/* Pins the skin where it lies, the more firmly the farther it is from any sign of motion. The skulls must be aligned.
 */
bool fw_pin_still_skin(fw_context *ctx, const fw_described_surface *skin, const fw_described_surface *reference,
                       fw_pins *pins);

#endif
