/* Finding the same spot on two surfaces that nearly overlap. Distance alone confuses the lips, so a spot is also known
 * by its normal and by its curvature: the way it moves when the surface is smoothed. An upper lip moves up and a
 * lower lip down, however tightly they touch. */
#ifndef FW_REGISTRATION_DESCRIPTORS_H
#define FW_REGISTRATION_DESCRIPTORS_H

#include "registration/head.h"

/* A head's pieces of one kind, as they lie now. */
typedef struct fw_described_surface {
    const fw_head *head;
    const fw_pieces *pieces;
    fw_piece_kind kind;
    const fw_surface *surface;
    fw_vec3 *curvatures;
} fw_described_surface;

/* Borrows the head and the positions, of which there is one a node. */
bool fw_describe_surface(fw_context *ctx, fw_arena *arena, const fw_head *head, fw_piece_kind kind, fw_vec3 *positions,
                         fw_described_surface *described);

/* After the positions have changed. */
bool fw_update_description(fw_context *ctx, fw_described_surface *described);

typedef struct fw_descriptor {
    fw_vec3 position, curvature, normal;
    double lip_side;
} fw_descriptor;

fw_descriptor fw_describe_anchor(const fw_described_surface *described, const fw_anchor *anchor);
fw_descriptor fw_describe_node(const fw_described_surface *described, size_t node);

/* Squared, over position and curvature. */
double fw_descriptor_distance2(const fw_descriptor *a, const fw_descriptor *b);

/* The most alike spot, if there is one within `reach`. `piece` is the only one to search, or FW_NONE for all. */
fw_match fw_match_descriptor(const fw_described_surface *described, const fw_descriptor *spot, double reach,
                             uint32_t piece);

/* Where the face is: its landmarks, if it has any. */
typedef struct fw_foci {
    const fw_vec3 *points;
    size_t count;
} fw_foci;

/* 0 if there are none. */
double fw_distance_to_foci(fw_foci foci, fw_vec3 position);

/* Up to *count nodes, each as far as can be from those before it, and denser within `radius` of a focus. Sets *count.
 */
uint32_t *fw_farthest_point_sample(fw_context *ctx, fw_arena *arena, const fw_described_surface *described,
                                   fw_foci foci, double radius, size_t *count);

#endif
