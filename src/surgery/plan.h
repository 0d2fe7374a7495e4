/* Deciding what a mouth lacks, and planning the surgery that gives it that. */
#ifndef FW_SURGERY_PLAN_H
#define FW_SURGERY_PLAN_H

#include "surgery/lining.h"
#include "surgery/lips.h"

typedef enum fw_mouth_verdict {
    FW_MOUTH_PRESENT, /* it lacks nothing */
    FW_MOUTH_OPENED,  /* it is cut, and gets what it lacks */
    FW_MOUTH_FILLED,  /* it is open already, and gets what it lacks */
    FW_MOUTH_LEFT_SEALED
} fw_mouth_verdict;

typedef struct fw_mouth_plan {
    fw_mouth_verdict verdict;
    const char *reason; /* for leaving it sealed */

    /* The rest is set only if something is added. */
    fw_surgery surgery;
    fw_face_frame frame;
    fw_donors donors;
    uint32_t lip, lower_lip; /* old vertices of the skin */
    fw_vec3 hub;
    fw_lip_edge edge; /* these two are empty for a mouth that has a lining */
    fw_lining lining;
    fw_lips lips;     /* empty unless the cut made that edge */
    fw_organs organs; /* none are added to a mouth that has teeth */
} fw_mouth_plan;

bool fw_plan_mouth(fw_context *ctx, fw_arena *arena, const fw_mesh *mesh, const fw_landmarks *landmarks,
                   fw_mouth_plan *plan);

#endif
