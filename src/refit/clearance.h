/* Keeps a garment outside a body. Its own nodes stay above the skin, and its triangles above the nodes of the skin that
 * they covered, which is what a garment coarser than the body needs. */
#ifndef FW_REFIT_CLEARANCE_H
#define FW_REFIT_CLEARANCE_H

#include "refit/covering.h"

/* Adds to the garment's motions what it takes to clear the moved body, which is mostly nothing. Both have one motion a
 * node. */
bool fw_keep_clear(fw_context *ctx, const fw_covering *covering, const fw_vec3 *body_motions, fw_vec3 *motions);

#endif
