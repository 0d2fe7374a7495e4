/* Which bone carries each solid piece of a head. Solids that lie together, such as the shells of an eye, move as one.
 * Those that lie in two rows are a mouth: each row has a bone, and a piece that reaches into both bends. That
 * needs no face; where one is known, mouth_rig.h knows the mouth better. */
#ifndef FW_ATTACHMENTS_SKELETON_H
#define FW_ATTACHMENTS_SKELETON_H

#include "anatomy/pieces.h"

typedef struct fw_skeleton fw_skeleton;

/* `is_carried` has one flag a node, set only on solids. Borrows the surface. */
fw_skeleton *fw_skeleton_build(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_pieces *pieces,
                               const bool *is_carried);

/* Given the skin's motions, sets those of the carried nodes. */
void fw_skeleton_move(const fw_skeleton *skeleton, fw_vec3 *motions);

#endif
