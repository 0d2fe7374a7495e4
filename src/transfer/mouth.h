/* The jaws and the tongue, in a transfer. */
#ifndef FW_TRANSFER_MOUTH_H
#define FW_TRANSFER_MOUTH_H

#include "attachments/cheeks.h"
#include "attachments/mouth_rig.h"
#include "transfer/carrier.h"

/* The source's pose on the target, whose skin has its `motions` already. Teeth stay behind that skin, and a tongue
 * that comes out does so between its lips. */
fw_mouth_pose fw_carry_mouth_pose(const fw_carrier *carrier, const fw_cheeks *cheeks, const fw_vec3 *source_motions,
                                  const fw_vec3 *motions);

#endif
