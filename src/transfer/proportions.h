/* How much wider, taller and deeper the target is than the source, place by place. */
#ifndef FW_TRANSFER_PROPORTIONS_H
#define FW_TRANSFER_PROPORTIONS_H

#include "registration/descriptors.h"

typedef struct fw_proportions {
    fw_pose pose;         /* the turn and scale that the landmarks alone left between the faces */
    fw_mat3 *near, *wide; /* after that pose, for each node: the linear maps of its own feature and of the face */
} fw_proportions;

/* `fitted` is the source's skin as it lies on the target. */
bool fw_measure_proportions(fw_context *ctx, fw_arena *arena, const fw_head *source, const fw_described_surface *fitted,
                            const fw_head *target, fw_foci foci, fw_proportions *proportions);

/* A short motion takes the proportions of its feature. A long one, such as the jaw's, takes those of the face, or
 * thick lips would drop farther than the chin. */
fw_vec3 fw_in_proportion(const fw_proportions *proportions, size_t node, fw_vec3 motion);

#endif
