/* What deform and animate share: how landmarks carry a mesh along, and the factorization that this leads to. */
#ifndef FW_OPS_WARP_H
#define FW_OPS_WARP_H

#include "ops/field.h"
#include "ops/op.h"
#include "rbf/warp_plan.h"

typedef enum fw_align {
    FW_ALIGN_DEFAULT,
    FW_ALIGN_NONE,
    FW_ALIGN_RIGID,
    FW_ALIGN_SIMILARITY
} fw_align;

/* From FW_ALIGN_NONE on. */
extern const char *const FW_ALIGN_NAMES[];

static inline const char *fw_align_name(fw_align align) {
    return FW_ALIGN_NAMES[align > FW_ALIGN_NONE ? align - FW_ALIGN_NONE : 0];
}

typedef struct fw_warp_request {
    const fw_input_mesh *mesh;
    fw_landmark_list landmarks;
    fw_rbf_settings settings;
    fw_align align;
    double strength;
    fw_weights weights;
    const fw_rbf *rbf; /* from fw_op_factorize for the same mesh, landmarks and settings; NULL to have it found */
} fw_warp_request;

extern const fw_field FW_WARP_FIELDS[];

/* Does all that depends on the landmarks alone, and notes the settings. The operation's `held` keeps the result. */
const fw_rbf *fw_op_factorize(fw_op *op, const fw_warp_request *warp);

/* Warns of what looks wrong in the field, one motion a vertex, that these moves of the landmarks gave. */
void fw_review_field(fw_context *ctx, const fw_warp_request *warp, const fw_rbf *rbf, const fw_vec3 *moves,
                     const fw_vec3 *field);

/* Follows a failed solve. The solver counts only the landmarks that were kept, so this restates a conflict between two
 * of them in the user's own indices and names. Returns false. */
bool fw_fail_citing_landmarks(fw_context *ctx, const fw_landmark_list *landmarks, const fw_rbf *rbf,
                              const fw_vec3 *displacements);

#endif
