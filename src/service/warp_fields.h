/* The fields that say how landmarks carry a mesh along, and the cached factorization that they lead to. */
#ifndef FW_SERVICE_WARP_FIELDS_H
#define FW_SERVICE_WARP_FIELDS_H

#include "rbf/warp_plan.h"
#include "service/location_field.h"
#include "service/weights_field.h"

#define FW_WARP_FIELDS                                                                                                 \
    {"mesh", FW_FIELD_MESH}, {"landmarks", FW_FIELD_DATA}, {"align", FW_FIELD_TEXT}, {"kernel", FW_FIELD_TEXT},        \
        {"c", FW_FIELD_NUMBER}, {"layers", FW_FIELD_NUMBER}, {"polynomial", FW_FIELD_TEXT},                            \
        {"smoothing", FW_FIELD_NUMBER}, {"strength", FW_FIELD_NUMBER}, {                                               \
        "weights", FW_FIELD_DATA                                                                                       \
    }

typedef enum fw_align {
    FW_ALIGN_NONE,
    FW_ALIGN_RIGID,
    FW_ALIGN_SIMILARITY
} fw_align;

typedef struct fw_warp_request {
    const fw_input_mesh *input;
    fw_location_list landmarks;
    fw_rbf_settings settings;
    fw_align align;
    double strength;
    fw_weights weights;
} fw_warp_request;

bool fw_decode_warp(fw_call *call, bool allows_goals, fw_warp_request *warp);

/* Also starts the report, with the settings and the condition. */
const fw_rbf *fw_factorize_warp(fw_call *call, const fw_warp_request *warp);

/* Warns of what looks wrong in the field, one motion a vertex, that these moves of the landmarks gave. */
void fw_review_field(fw_context *ctx, const fw_warp_request *warp, const fw_rbf *rbf, const fw_vec3 *moves,
                     const fw_vec3 *field);

/* Follows a failed solve. The solver counts only the landmarks that were kept, so this restates a conflict between two
 * of them in the user's own indices and names. Returns false. */
bool fw_fail_citing_landmarks(fw_context *ctx, const fw_location_list *landmarks, const fw_rbf *rbf,
                              const fw_vec3 *displacements);

#endif
