/* The inside of a mouth as a rig: two rigid jaws that carry the teeth and tongue, and a lining that stretches between
 * them and the lips. */
#ifndef FW_ATTACHMENTS_MOUTH_RIG_H
#define FW_ATTACHMENTS_MOUTH_RIG_H

#include "anatomy/anatomy.h"

typedef struct fw_mouth_rig fw_mouth_rig;

/* Moves the nodes behind the lips that `is_moved` flags. `trusts` may be NULL, or says from 0 to 1 how far each soft
 * node keeps the motion that it comes with. Both have one entry a node. Borrows the anatomy, which must have a face. */
fw_mouth_rig *fw_rig_mouth(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy, const bool *is_moved,
                           const double *trusts);

#define FW_TONGUE_TERMS 4

typedef struct fw_mouth_pose {
    fw_pose jaws[2]; /* the upper first */
    /* What the tongue does of its own, as a polynomial in the coordinates of its box, so that it suits any tongue. */
    fw_vec3 tongue[FW_TONGUE_TERMS];
} fw_mouth_pose;

/* Beside what it does with the jaw. */
static inline fw_vec3 fw_motion_of_tongue_tip(const fw_mouth_pose *pose) {
    return fw_add(fw_add(pose->tongue[0], pose->tongue[2]), pose->tongue[3]);
}

/* The pose that the skull and the chin tell, given one motion a node. */
fw_mouth_pose fw_mouth_pose_of_skin(const fw_anatomy *anatomy, const fw_vec3 *motions);

/* The same, but the teeth and tongue have a say where there are any. */
fw_mouth_pose fw_mouth_pose_of_all(const fw_anatomy *anatomy, const fw_vec3 *motions);

/* Given the motions of the lips, sets those behind them. */
bool fw_move_mouth(fw_context *ctx, const fw_mouth_rig *rig, const fw_mouth_pose *pose, fw_vec3 *motions);

#endif
