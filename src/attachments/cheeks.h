/* The outer skin that has teeth close behind it, and whether a shape brings them through. */
#ifndef FW_ATTACHMENTS_CHEEKS_H
#define FW_ATTACHMENTS_CHEEKS_H

#include "anatomy/anatomy.h"

typedef struct fw_cheeks fw_cheeks;

/* Borrows the anatomy, which must have a face. */
fw_cheeks *fw_find_cheeks(fw_context *ctx, fw_arena *arena, const fw_anatomy *anatomy);

/* A node that has a tooth just outside it after these motions, one a node, or FW_NONE. */
uint32_t fw_find_pierced_cheek(const fw_cheeks *cheeks, const fw_vec3 *motions);

/* How far the lower jaw must go back from a pose for its teeth and lining to stay behind the skin. */
double fw_measure_underbite(const fw_cheeks *cheeks, const fw_pose *jaw, const fw_vec3 *motions);

#endif
