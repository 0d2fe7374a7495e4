/* A surface as an elastic sheet, through which values spread without jumping gaps such as that between the lips. */
#ifndef FW_MESH_LAPLACIAN_H
#define FW_MESH_LAPLACIAN_H

#include "mesh/surface.h"
#include "numeric/cholesky.h"

/* K + diag(pulls), where K is the cotangent stiffness matrix. A node's pull ties it to a value of its own. */
typedef struct fw_screened_laplacian {
    size_t node_count;
    const double *pulls;
    const fw_cholesky *factor;
} fw_screened_laplacian;

/* Borrows the pulls, one a node, which must be positive. */
bool fw_laplacian_create(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const double *pulls,
                         fw_screened_laplacian *laplacian);

/* Adds weight · BᵀB, where B samples the sheet at the anchors, which ties it to values between its nodes. A solve with
 * weight · Bᵀ values on the right then spreads those. */
bool fw_laplacian_create_anchored(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const double *pulls,
                                  const fw_anchor *anchors, size_t anchor_count, double weight,
                                  fw_screened_laplacian *laplacian);

/* With the pulls area / length², so that a value fades over about that length. */
bool fw_laplacian_create_even(fw_context *ctx, fw_arena *arena, const fw_surface *surface, double length,
                              fw_screened_laplacian *laplacian);

/* Replaces the nodes' own values by those at which the sheet comes to rest. */
void fw_laplacian_smooth(const fw_screened_laplacian *laplacian, fw_vec3 *values);

#endif
