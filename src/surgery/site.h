/* The skin around a mouth, at the mesh's full resolution, and what lies behind it.
 *
 * This folder states places and lengths in the mouth's own coordinates. They have the axes of the face and the origin
 * between the lips. The unit is about an eye span, so that a person's mouth reaches from x = −0.27 to 0.27. */
#ifndef FW_SURGERY_SITE_H
#define FW_SURGERY_SITE_H

#include "landmarks/landmarks.h"
#include "mesh/surface.h"

#define FW_MOUTH_HALF_WIDTH 0.27
/* Skin that turns back farther behind the lips than this lines a mouth. */
#define FW_DEEPEST_CREASE 0.2
/* From the right corner to the left. */
#define FW_LIP_LINE_POINTS 5

typedef struct fw_site {
    const fw_mesh *mesh;
    fw_face_frame frame;
    fw_vec3 line[FW_LIP_LINE_POINTS]; /* between the lips, as the landmarks have it */
    double top, bottom;               /* of the lips, in the middle */
    double gap;                       /* between them */

    fw_surface skin;      /* wound outward; of its nodes' vertices it knows nothing */
    uint32_t *faces;      /* for each triangle, the mesh's face, in rising order */
    uint32_t *corners;    /* for each corner of a triangle, the mesh's */
    bool *is_turned;      /* for each triangle: its face is wound the other way */
    const fw_bvh *solids; /* all that is not skin */
    bool has_solids;      /* loose pieces lie behind the lips, as teeth and a tongue do */
    bool has_backing;     /* another sheet lies close behind all of the skin, as in a shell for printing */
} fw_site;

/* The skin may have no triangles. */
bool fw_open_site(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_landmarks *landmarks, fw_site *site);

/* What is seen of the skin from the front. The distance counts from z = 1. */
static inline fw_ray_hit fw_look_at_site(const fw_site *site, double x, double y) {
    return fw_bvh_cast(site->skin.bvh, fw_vec(x + 1e-6, y + 2e-6, 1), fw_vec(0, 0, -1));
}

/* True if unbroken skin leads from one lip to the other, and goes no farther behind them than `depth`. */
bool fw_check_seal(fw_context *ctx, const fw_site *site, double depth, bool *is_sealed);

#endif
