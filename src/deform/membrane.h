/* A surface as an elastic sheet, through which values spread without jumping gaps such as that between the lips. */
#ifndef FW_DEFORM_MEMBRANE_H
#define FW_DEFORM_MEMBRANE_H

#include "deform/cholesky.h"
#include "mesh/surface.h"

/* K + diag(pulls), where K is the cotangent stiffness matrix. A node's pull ties it to a value of its own. */
typedef struct fw_membrane {
    size_t node_count;
    const double *pulls;
    const fw_cholesky *factor;
} fw_membrane;

/* Borrows the pulls, one a node, which must be positive. */
bool fw_membrane_create(fw_context *ctx, fw_arena *arena, const fw_surface *surface, const double *pulls,
                        fw_membrane *membrane);

/* With the pulls area / length², so that a value fades over about that length. */
bool fw_membrane_create_even(fw_context *ctx, fw_arena *arena, const fw_surface *surface, double length,
                             fw_membrane *membrane);

/* Replaces the nodes' own values by those at which the sheet comes to rest. */
void fw_membrane_smooth(const fw_membrane *membrane, fw_vec3 *values);

#endif
