/* What a person's expressions must become on an anime face, with its tall flat eyes and small mouth. */
#ifndef FW_TRANSFER_CARTOON_H
#define FW_TRANSFER_CARTOON_H

#include "attachments/blink.h"

/* True for an eye that is tall, and has a flat iris or a small mouth to go with it. */
bool fw_is_cartoon_eye(const fw_anatomy *anatomy, size_t side);

/* Draws the upper lid down like a blind, by `share`, in place of whatever the lids and lashes did. A shape that closes
 * less than half of the eye is left alone. There is one motion a node. */
void fw_close_cartoon_eye(const fw_anatomy *anatomy, size_t side, const fw_closure *wanted, double share,
                          fw_vec3 *motions);

/* Flat cheeks show every dent, so what a small mouth does of its own, beside its jaw, is kept to the face's surface.
 * Its smiles and frowns are made larger. */
void fw_restyle_cartoon_mouth(const fw_anatomy *anatomy, const fw_anatomy *source, const fw_pose *jaw, double share,
                              fw_vec3 *motions);

#endif
