/* Hair, glasses and clothes stay where they are in an expression, and follow when the head or body is reshaped. */
#ifndef FW_ATTACHMENTS_WORN_H
#define FW_ATTACHMENTS_WORN_H

#include "anatomy/anatomy.h"

static inline bool fw_is_worn(fw_piece_kind kind) {
    return kind == FW_PIECE_HEADWEAR || kind == FW_PIECE_APART;
}

/* From 0 for motions of the skin that are an expression, to 1 for those that reshape it. There is one motion a node.
 * With no face, all is reshaping. */
double fw_reshaping(const fw_anatomy *anatomy, const fw_vec3 *motions);

/* How much of the skin's motion a worn node takes, if the skin is reshaped. */
double fw_share_of_worn(const fw_anatomy *anatomy, fw_piece_kind kind, fw_vec3 position, double distance_from_skin);

#endif
