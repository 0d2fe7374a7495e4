/* Carrying the motion of a rigid part, such as a jaw or an eyeball, from the source's face to the target's. */
#ifndef FW_TRANSFER_CARRIER_H
#define FW_TRANSFER_CARRIER_H

#include "transfer/correspondence.h"

typedef struct fw_carrier {
    const fw_correspondence *map;
    uint32_t node; /* of the target's skin, whose proportions stand for those of the whole part */
    double adapt;
} fw_carrier;

/* A motion of the source in the target's axes, units and proportions. */
fw_vec3 fw_carry_motion(const fw_carrier *carrier, fw_vec3 motion);

/* The same turn about the target's pivot as about the source's, and the pivot's shift in proportion. */
fw_pose fw_carry_pose(const fw_carrier *carrier, const fw_pose *pose, const fw_vec3 pivots[2]);

#endif
