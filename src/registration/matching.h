/* Matching every node of a target with a source that has been fitted to it. */
#ifndef FW_REGISTRATION_MATCHING_H
#define FW_REGISTRATION_MATCHING_H

#include "registration/descriptors.h"

/* Sets the match, in the source's nodes, and the doubt of each node that `target` has. Both must have triangles.
 * Doubt runs from 0 to 1, and is high where a match is far off or far from those of the node's neighbours. */
bool fw_match_nodes(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                    fw_match *matches, double *uncertainties);

#endif
