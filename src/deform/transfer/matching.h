/* Matching every node of a target with a source that has been fitted to it. */
#ifndef FW_DEFORM_TRANSFER_MATCHING_H
#define FW_DEFORM_TRANSFER_MATCHING_H

#include "deform/transfer/relief.h"

/* Sets the match, in the source's nodes, and the doubt of each node that `target` has. Both must have triangles.
 * Doubt runs from 0 to 1, and is high where a match is far off or far from those of the node's neighbours. */
bool fw_match_nodes(fw_context *ctx, const fw_relief *source, const fw_relief *target, fw_match *matches,
                    double *doubts);

#endif
