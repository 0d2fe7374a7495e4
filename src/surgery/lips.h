/* Evening out the motion of lips that were cut. Their edges have no counterpart on a template, whose lips turn in, so a
 * transfer moves them raggedly, and parts them a little where it should not. */
#ifndef FW_SURGERY_LIPS_H
#define FW_SURGERY_LIPS_H

#include "mesh/laplacian.h"
#include "surgery/lip_edge.h"

/* The skin along the edge. Vertices are numbered as in the surgery. */
typedef struct fw_lips {
    fw_patch band;
    fw_screened_laplacian laplacian;
    size_t vertex_count;
    uint32_t *vertices, *nodes; /* each vertex once, and its node in the band */
    uint32_t *edge_nodes;       /* for each point of the edge */
} fw_lips;

bool fw_prepare_lips(fw_context *ctx, fw_arena *arena, const fw_sheet *sheet, const fw_lip_edge *edge, fw_lips *lips);

/* `places` leads from the surgery's vertices to the deltas, and `unit` is the mouth's. */
bool fw_even_out_lips(fw_context *ctx, const fw_lips *lips, const fw_lip_edge *edge, const uint32_t *places,
                      double unit, fw_vec3 *deltas);

#endif
