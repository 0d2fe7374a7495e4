/* What a character's own joints and shapes say of its face. They are known by their names. */
#ifndef FW_LANDMARKS_OWN_RIG_H
#define FW_LANDMARKS_OWN_RIG_H

#include "landmarks/study.h"

/* The two places that its blinks move or its eye joints carry. The lead stays zero if there are no such two. */
bool fw_lead_from_rig(fw_context *ctx, const fw_mesh *mesh, fw_lead *lead);

/* The height, in the face's coordinates, at which a shape that opens the mouth parts the lips; NAN without one. */
double fw_mouth_height_from_rig(const fw_mesh *mesh, const fw_face_frame *frame);

#endif
