/* A head in the frame that a transfer works in: the target's axes, with the face's centre as the origin and its radius,
 * about 6 cm on a person, as the unit. All lengths in this folder are in that unit. */
#ifndef FW_REGISTRATION_HEAD_H
#define FW_REGISTRATION_HEAD_H

#include "anatomy/anatomy.h"
#include "mesh/laplacian.h"
#include "numeric/pose.h"

/* About half a lip's thickness. */
#define FW_HEAD_SMOOTHING_LENGTH 0.06

typedef struct fw_marked_mesh {
    const fw_mesh *mesh;
    const fw_location *landmarks;
    const fw_face_hint *hint; /* may be NULL */
    const char *name;         /* for messages */
    const double
        *uncertainties;    /* for each landmark: 0 if it was given, else how far off it may be, in eye spans; or NULL */
    const double *weights; /* for each vertex: at 0 it takes no part in the fit; may be NULL */
} fw_marked_mesh;

typedef struct fw_head {
    const fw_anatomy *anatomy; /* in its file's frame, as are the next two, which are its own */
    const fw_surface *surface;
    const fw_pieces *pieces;
    const float *focus; /* for each node, how much its fit matters: 0 on the body of a face; NULL if all do */
    bool *is_left_out;  /* for each node: its weight is 0 */
    float *lip_sides; /* for each node: −1 at the upper lip, 1 at the lower, 0 elsewhere or unless both heads know */
    fw_pose to_frame;
    fw_vec3 *positions;              /* one a node */
    fw_screened_laplacian laplacian; /* smooths over FW_HEAD_SMOOTHING_LENGTH */
} fw_head;

/* The heads borrow nothing. With no landmarks, the meshes are taken to overlap. */
bool fw_prepare_heads(fw_context *ctx, fw_arena *arena, const fw_marked_mesh meshes[2], size_t landmark_count,
                      fw_head *heads[2]);

/* The indices of those arrays. */
enum {
    FW_SOURCE,
    FW_TARGET
};

#endif
