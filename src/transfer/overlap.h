/* How two meshes that lie in one place relate: a head cut from a body, a level of detail, or a beard. */
#ifndef FW_TRANSFER_OVERLAP_H
#define FW_TRANSFER_OVERLAP_H

#include "registration/descriptors.h"

/* Whether a good part of either mesh lies on the other. This needs no surface or anatomy, and so can come first. */
bool fw_check_overlap(fw_context *ctx, const fw_mesh *a, const fw_mesh *b, bool *overlap);

/* A quantile of the distances from one skin's face to another skin. */
bool fw_measure_gap(fw_context *ctx, const fw_described_surface *from, const fw_described_surface *to, fw_foci foci,
                    double quantile, double *gap);

/* Whether the face of either skin lies on the other already. */
bool fw_check_coincidence(fw_context *ctx, const fw_described_surface *source, const fw_described_surface *target,
                          fw_foci foci, bool *is_coincident);

/* True if a mesh has no skin of its own, but lies on the outside or inside of a head: a beard, lashes, hair. */
bool fw_is_worn_on(const fw_head *mesh, const fw_head *head);

#endif
