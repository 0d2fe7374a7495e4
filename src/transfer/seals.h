/* A scan or a mask may have skin across a mouth that the source opens. */
#ifndef FW_TRANSFER_SEALS_H
#define FW_TRANSFER_SEALS_H

#include "transfer/correspondence.h"

/* A node of skin that is in plain view and that the source's motions at the matches would pull open, or FW_NONE. */
uint32_t fw_find_seal(const fw_correspondence *map, const fw_vec3 *matched);

#endif
