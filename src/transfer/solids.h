/* Teeth and eyeballs move as one body each, with whatever most of their matches on the source do. */
#ifndef FW_TRANSFER_SOLIDS_H
#define FW_TRANSFER_SOLIDS_H

#include "transfer/correspondence.h"

/* Replaces the motions of solid pieces, given `matched`, the source's motion at each node's match. A piece that the
 * source clearly bends, such as gums that span both jaws, keeps its motions. */
bool fw_stiffen_solids(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *matched, double adapt,
                       fw_vec3 *motions);

#endif
