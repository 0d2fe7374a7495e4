/* A face's plane of symmetry. */
#ifndef FW_LANDMARKS_SYMMETRY_H
#define FW_LANDMARKS_SYMMETRY_H

#include "anatomy/frame.h"
#include "mesh/surface.h"

/* Shifts and turns a frame, which must be about right, until x = 0 best mirrors the skin of the face onto itself.
 * Returns true if it then does so as well as on a head that was modelled with a mirror. */
bool fw_align_with_symmetry(const fw_surface *skin, fw_face_frame *frame);

#endif
