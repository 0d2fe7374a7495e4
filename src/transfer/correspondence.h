/* Which point of a source head each node of a target head is. It depends on the two heads and their landmarks alone,
 * never changes and borrows nothing, so a cache can hold it. */
#ifndef FW_TRANSFER_CORRESPONDENCE_H
#define FW_TRANSFER_CORRESPONDENCE_H

#include "attachments/attachments.h"
#include "attachments/eyeballs.h"
#include "refit/refit.h"
#include "transfer/proportions.h"

/* A node of the target on the edge of an eye, the mouth or the like, or at a landmark. */
typedef struct fw_rim {
    uint32_t node;
    bool is_landmark;
    fw_vec3 origin;
    fw_vec3 away; /* the unit direction from the opening into the flesh, on the source */
} fw_rim;

typedef struct fw_correspondence {
    fw_head source, target;
    bool is_coincident;      /* the target is the source's own surface, or part of it, so nothing needs adapting */
    const fw_refit *worn_on; /* if the target is a beard or the like: how it follows. Nothing below is then set */
    const struct fw_features *features; /* the eyes and the mouth; NULL unless both heads have a face */
    size_t node_count, source_vertex_count;
    fw_pose source_to_frame;

    /* For each node of the target. */
    fw_anchor *anchors; /* in the source's nodes; the weights fall to 0 where the source has nothing */
    fw_vec3 *origins;   /* where the anchor is on the unbent source */
    double *uncertainties;
    bool *is_orphan; /* the source has nothing like its piece, which goes along with the skin */

    const fw_attachments *orphans;
    const fw_lids *lids;
    fw_surface doubtful; /* only the triangles around doubtful nodes */
    fw_screened_laplacian solid_smoother;
    fw_screened_laplacian inpainting; /* fills in doubtful nodes from their neighbours */
    fw_proportions proportions;
    fw_rim *rims;
    size_t rim_count;

    double fit_error;        /* the median distance of the face from the fitted source */
    double *landmark_errors; /* how far apart the fit leaves each pair */
} fw_correspondence;

#endif
