/* Which pieces make up an eye, and whether it turns or slides. */
#ifndef FW_ANATOMY_EYEBALLS_H
#define FW_ANATOMY_EYEBALLS_H

#include "anatomy/anatomy.h"

/* True for the piece that lies still behind a cartoon's iris. */
bool fw_is_white_of_eye(const fw_anatomy *anatomy, size_t piece);

/* The side whose eyeball a piece is part of, or FW_NONE. */
uint32_t fw_eye_of_piece(const fw_anatomy *anatomy, size_t piece);

/* The lid rims must be known. `weights` is room for one number a node. */
fw_eyeball fw_find_eyeball(const fw_anatomy *self, size_t side, double *weights);

#endif
