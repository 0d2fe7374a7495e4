/* What takes the paint of the skin that carries it: lashes, brows and hair, and the teeth, which take the chin's. */
#ifndef FW_BLEND_GROWTHS_H
#define FW_BLEND_GROWTHS_H

#include "mesh/surface.h"

typedef struct fw_growth {
    uint32_t node;
    fw_anchor root; /* its weights need not sum to 1 */
    bool is_skin;   /* the floor of the mouth, which the brush may also reach along the lip */
} fw_growth;

typedef struct fw_growths {
    size_t count;
    const fw_growth *items;
    bool *is_growth; /* one a node: true for lashes and the like, which a brush sprays through */
} fw_growths;

/* `surface` is what will be painted, and `rest` the same mesh with no expression, in which a lash is near its own lid.
 * The result borrows nothing. */
fw_growths *fw_find_growths(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const fw_mesh *rest);

#endif
