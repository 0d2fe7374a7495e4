/* Which pieces make up an eye, and whether it turns or slides. */
#ifndef FW_ANATOMY_EYEBALLS_H
#define FW_ANATOMY_EYEBALLS_H

#include "anatomy/anatomy.h"

/* The lid rims must be known. `weights` is room for one number a node. */
fw_eyeball fw_find_eyeball(const fw_anatomy *self, size_t side, double *weights);

#endif
