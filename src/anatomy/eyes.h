/* Finding a face by its eyes: two like balls, discs or holes that sit side by side in one piece. */
#ifndef FW_ANATOMY_EYES_H
#define FW_ANATOMY_EYES_H

#include "anatomy/frame.h"
#include "anatomy/pieces.h"

typedef struct fw_face_guess {
    uint32_t piece; /* around the eyes; FW_NONE if there is no face */
    fw_face_frame frame;
    double nose; /* how far it stands out, which says how sure the guess is of which way is up */
} fw_face_guess;

bool fw_find_eyes(fw_context *ctx, const fw_surface *surface, const fw_pieces *pieces, fw_face_guess *guess);

/* The frame of a face in `piece` whose two eyes are about there, right first, and whose forward direction is about
 * that. */
fw_face_guess fw_frame_face(const fw_surface *surface, const fw_pieces *pieces, uint32_t piece, const fw_vec3 *eyes,
                            fw_vec3 forward);

#endif
