/* Following leads to a face, the cheapest and surest first. */
#ifndef FW_LANDMARKS_LEADS_H
#define FW_LANDMARKS_LEADS_H

#include "landmarks/given.h"
#include "landmarks/study.h"

/* Leaves the study without an anatomy if there is no face. The subject's surface must have a triangle. */
bool fw_locate_face(fw_context *ctx, fw_arena *arena, fw_subject *subject, const fw_given_landmarks *given,
                    fw_study *study);

#endif
