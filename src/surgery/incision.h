/* Cutting the skin between the lips. */
#ifndef FW_SURGERY_INCISION_H
#define FW_SURGERY_INCISION_H

#include "surgery/crease.h"
#include "surgery/draft.h"

/* The site's skin as the surgery leaves it, wound outward. */
typedef struct fw_sheet {
    size_t node_count, triangle_count;
    const fw_vec3 *places;
    const uint32_t *nodes, *vertices; /* three of each a triangle; a vertex may be a new one */
} fw_sheet;

/* For a site that is not cut. */
bool fw_sheet_of_site(fw_context *ctx, fw_arena *arena, const fw_site *site, fw_sheet *sheet);

/* Cuts from corner to corner where `sides` is 0: along edges that lie there, and else through triangles. The upper lip
 * stays where it was, and the lower lip's edge goes back by a hair, so that no reader joins the two again. */
bool fw_cut_lips(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_crease *crease, const double *sides,
                 fw_draft *draft, fw_sheet *sheet);

#endif
