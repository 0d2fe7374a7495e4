/* Working out the anatomy of a surface. */
#ifndef FW_ANATOMY_ANALYSIS_H
#define FW_ANATOMY_ANALYSIS_H

#include "anatomy/anatomy.h"

/* The landmarks say which piece is the skin; there may be none. The surface must have a triangle, and is borrowed. */
fw_anatomy *fw_find_anatomy(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                            size_t landmark_count);

/* The same in two steps, between which a caller who knows better may set `face`. */
fw_anatomy *fw_begin_anatomy(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_location *landmarks,
                             size_t landmark_count);
/* Sets `face`, unless geometry has found the same one. The hint must last until the anatomy is complete. */
void fw_take_hint(fw_anatomy *self, const fw_face_hint *hint);

bool fw_complete_anatomy(fw_context *ctx, fw_arena *arena, fw_anatomy *self);

/* Hair may be one piece with the head, but the way to it along the skin leads over the crown. This takes it off
 * `on_head`, once the anatomy is complete. */
bool fw_shave(fw_context *ctx, fw_anatomy *anatomy);

#endif
