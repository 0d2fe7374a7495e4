/* Lids for eyes that are only sculpted or painted on the skin. */
#ifndef FW_RIG_SEALED_LIDS_H
#define FW_RIG_SEALED_LIDS_H

#include "landmarks/landmarks.h"

/* It never changes, so threads can share it. */
typedef struct fw_sealed_lids fw_sealed_lids;

/* Takes the eyes that have neither a hole nor an eyeball of their own. There may be none. Only the
 * landmarks' positions are read. */
const fw_sealed_lids *fw_find_sealed_lids(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh,
                                          const fw_landmarks *landmarks);

/* Replaces the deltas around such an eye, if the shape is one of Apple's for it. Returns true if it was, and the
 * eye is open at rest. */
bool fw_move_sealed_lids(const fw_sealed_lids *lids, const char *shape, fw_vec3 *deltas);

#endif
