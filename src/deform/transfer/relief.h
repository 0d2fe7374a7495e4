/* Finding the same spot on two surfaces that nearly overlap. Distance alone confuses the lips, so a spot is also known
 * by its normal and by its lean: the way it moves when the surface is smoothed. An upper lip leans up and a lower lip
 * down, however tightly they touch. */
#ifndef FW_DEFORM_TRANSFER_RELIEF_H
#define FW_DEFORM_TRANSFER_RELIEF_H

#include "deform/transfer/head.h"

/* A head's pieces of one kind, as they lie now. */
typedef struct fw_relief {
    const fw_pieces *pieces;
    const fw_surface *surface;
    fw_vec3 *leans;
} fw_relief;

/* Borrows the head and the positions, of which there is one a node. */
bool fw_relief_create(fw_context *ctx, fw_arena *arena, const fw_head *head, fw_piece_kind kind, fw_vec3 *positions,
                      fw_relief *relief);

typedef struct fw_spot {
    fw_vec3 position, lean, normal;
} fw_spot;

fw_spot fw_relief_spot(const fw_relief *relief, const fw_anchor *anchor);
fw_spot fw_relief_node(const fw_relief *relief, size_t node);

/* Squared, over position and lean. */
double fw_spot_distance2(const fw_spot *a, const fw_spot *b);

/* The most alike spot, if there is one within `reach`. `piece` is the only one to search, or FW_NONE for all. */
fw_match fw_relief_match(const fw_relief *relief, const fw_spot *spot, double reach, uint32_t piece);

/* Where the face is: its landmarks, if it has any. */
typedef struct fw_foci {
    const fw_vec3 *points;
    size_t count;
} fw_foci;

/* 0 if there are none. */
double fw_distance_to_foci(fw_foci foci, fw_vec3 position);

/* Up to *count nodes, each as far as can be from those before it, and denser within `radius` of a focus. Sets *count.
 */
uint32_t *fw_relief_sample(fw_context *ctx, fw_arena *arena, const fw_relief *relief, fw_foci foci, double radius,
                           size_t *count);

#endif
