/* The place on a skin that each loose node goes by. */
#ifndef FW_ATTACHMENTS_ROOTS_H
#define FW_ATTACHMENTS_ROOTS_H

#include "mesh/surface.h"

typedef struct fw_root {
    fw_anchor anchor; /* in the skin's nodes */
    double distance;
} fw_root;

/* One root for each of `count` nodes of `loose`, which must list whole pieces. The nodes of a piece whose diagonal is
 * at most `growth_size` go by the skin that it grows from, and the others by the nearest. */
fw_root *fw_find_roots(fw_context *ctx, fw_arena *arena, const fw_surface *loose, const uint32_t *nodes, size_t count,
                       const fw_surface *skin, double growth_size);

#endif
