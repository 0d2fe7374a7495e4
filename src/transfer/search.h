/* Finding the correspondence between two heads: a fit, a match for each node, and what each shape will then need. */
#ifndef FW_TRANSFER_SEARCH_H
#define FW_TRANSFER_SEARCH_H

#include "transfer/correspondence.h"

fw_correspondence *fw_find_correspondence(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2],
                                          size_t landmark_count);

#endif
