/* What is behind the lips: the lining, teeth and tongue, and which jaw carries each. */
#ifndef FW_ANATOMY_MOUTH_H
#define FW_ANATOMY_MOUTH_H

#include "anatomy/anatomy.h"

/* Sets `mouth` and `has_welded_teeth`, once the lips are found and the pieces sorted. */
bool fw_find_mouth(fw_context *ctx, fw_arena *arena, fw_anatomy *anatomy);

#endif
