/* Finding the 68 landmarks of a face. */
#ifndef FACEWARP_LANDMARKS_H
#define FACEWARP_LANDMARKS_H

#include "facewarp/model.h"

FW_BEGIN_DECLARATIONS

#define FW_MODEL_LANDMARK_COUNT 68

typedef struct fw_model_landmark {
    const char *name; /* a static string, such as "nose_tip" */
    double position[3];
    double barycentric[3];
    double doubt;      /* roughly how far off it may be, in eye spans; above 0.1 it is a guess */
    uint32_t triangle; /* polygons count as fans. UINT32_MAX for a point that was given off the surface */
} fw_model_landmark;

/* Sides are the character's own. */
typedef struct fw_model_face {
    fw_model_landmark landmarks[FW_MODEL_LANDMARK_COUNT]; /* in iBUG's order */
    double origin[3];                                     /* midway between the eyes */
    double left[3], up[3], forward[3];                    /* of length 1 */
    double eye_span;                                      /* between the outer eye corners */
} fw_model_face;

/* `given` may be NULL. Its places have standard names, are kept, and guide the others. */
FW_API bool fw_model_landmarks(fw_session *session, const fw_model *model, const fw_model_places *given,
                               fw_model_face *face);

FW_END_DECLARATIONS

#endif
