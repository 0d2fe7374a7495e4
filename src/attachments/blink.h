/* Making lids meet along their whole rim, in front of the eyeball, whatever brought them close. */
#ifndef FW_ATTACHMENTS_BLINK_H
#define FW_ATTACHMENTS_BLINK_H

#include "anatomy/anatomy.h"

/* How far a shape closes one eye, as seen from the front: 0 leaves it as it is, and at 1 the rims meet. */
typedef struct fw_closure {
    double overall;
    double columns[FW_RIM_POINTS];
} fw_closure;

/* From this on, a shape is meant to shut the eye. */
#define FW_BLINK_CLOSURE 0.7

/* There is one motion a node. All is 0 for an eye with no rims. */
fw_closure fw_measure_closure(const fw_anatomy *anatomy, size_t side, const fw_vec3 *motions);

typedef struct fw_blink fw_blink;

/* Borrows the anatomy, which must have rims on that side. */
fw_blink *fw_rig_blink(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, size_t side);

/* Corrects the skin's motions, by `share` of what it takes, so that they close the eye as wanted. A shape that closes
 * less than half of it is only kept clear of the eyeball. */
bool fw_close_eye(fw_context *ctx, const fw_blink *blink, const fw_closure *wanted, double share, fw_vec3 *motions);

/* A node of the lids that these motions sink into the eyeball, or FW_NONE. */
uint32_t fw_find_pierced_lid(const fw_blink *blink, const fw_vec3 *motions);

#endif
