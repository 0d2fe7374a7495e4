/* The surface kernel: one function for each landmark, which spreads along the mesh and never across a gap.
 * They are the columns of G = (4π/c²) A⁻¹ M A⁻¹ B, with A = K + M/c². On a plane that is (r/c) K₁(r/c), which is 1 at
 * its landmark: Lindgren, Rue and Lindström, "An explicit link between Gaussian fields and Gaussian Markov random
 * fields" (2011). */
#ifndef FW_RBF_SURFACE_BASIS_H
#define FW_RBF_SURFACE_BASIS_H

#include "attachments/attachments.h"
#include "attachments/eyeballs.h"
#include "mesh/laplacian.h"

/* Landmarks tied to a mesh. It borrows nothing from the mesh. */
typedef struct fw_snapped_landmarks {
    const fw_anatomy *anatomy;
    fw_anchor *anchors;  /* one a landmark, in nodes; those of one place have the same bytes */
    double longest_snap; /* from a bare position to the skin */
} fw_snapped_landmarks;

/* A bare position goes to the closest point of the skin; any other landmark stays on its own piece. */
bool fw_snap_landmarks(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_location *landmarks,
                       size_t count, fw_snapped_landmarks *snapped);

/* The first anchor whose triangle or edge holds more of the anchors than it has corners, or FW_NONE. */
uint32_t fw_first_crowded_anchor(const fw_anchor *anchors, size_t count);

typedef struct fw_surface_basis {
    const fw_surface *surface;
    const fw_attachments *attachments; /* NULL if every piece is skin or holds a landmark */
    const fw_lids *lids;
    fw_screened_laplacian laplacian;
    double *masses; /* one for each of `nodes`: M, with G's factor */
    const fw_anchor *anchors;
    size_t count;
    double *at_anchors;      /* count × count: the anchors' rows of G */
    uint32_t *nodes;         /* those that are not attached */
    uint32_t *place_of_node; /* among those, as the Laplacian and the masses count them; or FW_NONE */
    size_t node_count;
    double *at_nodes; /* node_count × count; NULL if that is too large to keep */
} fw_surface_basis;

/* Borrows the anchors, which must differ, and the landmarks' anatomy. */
fw_surface_basis *fw_surface_basis_create(fw_context *ctx, fw_arena *arena, const fw_snapped_landmarks *snapped,
                                          const fw_anchor *anchors, size_t count, double c);

/* G times the weights, with the loose pieces carried along: one sum for each vertex of the mesh. */
bool fw_surface_basis_sum(fw_context *ctx, const fw_surface_basis *basis, const fw_vec3 *weights, fw_vec3 *sums);

#endif
