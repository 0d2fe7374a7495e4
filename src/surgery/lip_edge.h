/* The open edge of the skin around a mouth, to which a lining is joined. */
#ifndef FW_SURGERY_LIP_EDGE_H
#define FW_SURGERY_LIP_EDGE_H

#include "surgery/incision.h"

/* It goes from the right corner along the upper lip, and back along the lower. */
typedef struct fw_lip_edge {
    size_t count;               /* 0 if the skin has no such edge */
    uint32_t *nodes, *vertices; /* as the sheet has them */
    fw_vec3 *places;
    double *turns;    /* how far round each point is: 0 at the first, 0.5 at the left corner, and never falling */
    bool is_cut_open; /* a cut has left an open edge, this or another; else a lining was there to close it */
} fw_lip_edge;

/* The widest loop of open edges that lies at the lips and spans most of them. */
bool fw_find_lip_edge(fw_context *ctx, fw_arena *arena, const fw_site *site, const fw_sheet *sheet, fw_lip_edge *edge);

/* Between two of its points. */
fw_mix fw_lip_edge_at(const fw_lip_edge *edge, double turn);

#endif
