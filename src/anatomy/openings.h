/* Tracing the rims of the lids and lips, one column of the front view at a time. */
#ifndef FW_ANATOMY_OPENINGS_H
#define FW_ANATOMY_OPENINGS_H

#include "anatomy/anatomy.h"

/* Sets `lips` and `mouth_centre`. A sealed mouth has no rims, and its centre is where a person's would be. */
bool fw_find_lips(fw_context *ctx, fw_anatomy *anatomy);

/* Sets `eyes`, once the pieces are sorted. An eye that is closed, sealed or painted on has no rims. */
void fw_find_lid_rims(fw_anatomy *anatomy);

#endif
