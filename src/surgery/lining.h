/* A bag that closes a mouth from behind: it begins at the edge of the lips and goes around the teeth. */
#ifndef FW_SURGERY_LINING_H
#define FW_SURGERY_LINING_H

#include "surgery/organs.h"

extern const fw_new_part FW_LINING_PART;

/* How a vertex of the lining hangs between the lips and the jaws. */
typedef struct fw_lining_knot {
    fw_vec3 place;
    fw_mix lip; /* among the points of the lips' edge */
    double lip_share, jaw_share;
    double margin; /* that it keeps from the skin */
} fw_lining_knot;

/* Its first vertices lie on those of the edge, and the knots' follow. */
typedef struct fw_lining {
    size_t knot_count;
    fw_lining_knot *knots;
} fw_lining;

/* Adds one part. */
bool fw_add_lining(fw_context *ctx, fw_arena *arena, const fw_face_frame *frame, const fw_lip_edge *edge,
                   const fw_organs *organs, const fw_room *room, const fw_donors *donors, fw_draft *draft,
                   fw_lining *lining);

/* Where a knot is, once the points of the edge have these motions and the lower jaw this pose. */
fw_vec3 fw_pose_knot(const fw_lining_knot *knot, const fw_lip_edge *edge, const fw_vec3 *lip_motions,
                     const fw_pose *jaw, const fw_room *room);

#endif
