/* The last millimetres of a wrap: drawing each node of a skin that is nearly in place onto the other surface. */
#ifndef FW_WRAP_SURFACE_FIT_H
#define FW_WRAP_SURFACE_FIT_H

#include "registration/descriptors.h"

/* Moves the positions that `skin` has borrowed. `weights` may be NULL, or say for each
 * node how far it is drawn. Sets `holds`, one a node, to how firmly each ends up held by the reference, from 0 to 1. */
bool fw_fit_surface(fw_context *ctx, const fw_described_surface *skin, const fw_described_surface *reference,
                    const double *weights, double stiffness, double *holds);

#endif
