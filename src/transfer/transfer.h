/* Cloning one expression through a correspondence. */
#ifndef FW_TRANSFER_TRANSFER_H
#define FW_TRANSFER_TRANSFER_H

#include "transfer/correspondence.h"

/* What the target cannot do. Each is a vertex where it shows, or FW_NONE. */
typedef struct fw_transfer_findings {
    uint32_t sealed; /* the shape opens something that the target has skin across */
    uint32_t shut;   /* the shape closes something that is closed already */
} fw_transfer_findings;

/* From one delta for each vertex of the source to one for each vertex of the target, each in its own units. At `adapt`
 * 0 a motion is only turned and scaled; at 1 it is fitted to the target's proportions. */
bool fw_transfer_shape(fw_context *ctx, const fw_correspondence *map, const fw_vec3 *source_deltas, double adapt,
                       fw_vec3 *deltas, fw_transfer_findings *findings);

#endif
