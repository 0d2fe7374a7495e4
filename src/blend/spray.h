/* The spray brush, which paints per-vertex weights. */
#ifndef FW_BLEND_SPRAY_H
#define FW_BLEND_SPRAY_H

#include "blend/growths.h"

#define FW_DEFAULT_FLOW 0.25

typedef enum fw_spray_mode {
    FW_SPRAY_ADD,
    FW_SPRAY_ERASE, /* takes away, and stops at 0 */
    FW_SPRAY_SMOOTH /* moves toward the neighbours' mean */
} fw_spray_mode;

typedef struct fw_mirror {
    fw_vec3 origin;
    fw_vec3 normal; /* unit, or zero for no mirror */
} fw_mirror;

typedef struct fw_stroke {
    const fw_location *points; /* one puff each */
    size_t point_count;
    double radius, flow;
    fw_spray_mode mode;
    fw_mirror mirror;
    double ceiling; /* adding raises no weight above it; 0 for none */
} fw_stroke;

/* Paints from 0 and gives one weight a vertex. A puff falls off by smoothstep with the distance along the surface,
 * or in a straight line on a mesh with no faces. Where a puff and its mirror image overlap, the stronger counts. */
bool fw_spray(fw_context *ctx, const fw_surface *surface, const fw_growths *growths, const fw_stroke *strokes,
              size_t stroke_count, double *weights);

#endif
